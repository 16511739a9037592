import pandas as pd

from fisherbeads.api.file_sessions import read_sessions
from fisherbeads.api.trial_files.reader import Visit
from fisherbeads.tasks.contract.assessment import Flag

FAST = Flag("very_fast", "exclude", None, None, "")


def test_a_studys_own_table_keeps_the_picked_attempt_and_whoever_was_included_by_hand():
    people = pd.DataFrame(
        [("a", 1, 0, 0), ("a", 2, 1, 1), ("b", 1, 1, 1), ("c", 1, 1, 0)],
        columns=["participant", "attempt", "chosen", "included"],
    )
    identities = people[["participant", "attempt"]].assign(wave=1).to_dict("records")
    visits = [Visit(identity, {}, True) for identity in identities]
    flags = [[], [], [FAST], []]

    def standing(table):
        return read_sessions(visits, flags, table).sessions[["chosen", "included"]].values.tolist()

    assert standing(people) == people[["chosen", "included"]].values.tolist()
    # By itself, `included` can only exclude.
    assert standing(people.drop(columns="chosen")) == [[1, 0], [0, 1], [1, 0], [1, 0]]
