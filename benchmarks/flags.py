"""How often the quality flags catch careless people, and how often they trouble genuine ones.

python benchmarks/flags.py [PEOPLE]
"""

import sys
from collections import Counter

import numpy as np
from responders import CARELESS, genuine, guessing

from fisherbeads.tasks.beads.step import ANALOGUE_SEQUENCES, BeadsStep
from fisherbeads.tasks.contract.modelled import modelled
from fisherbeads.tasks.fisher.step import FisherStep

PATIENTS = {"controls": genuine(), "patients": genuine(group=1)}
GUESSING = {"random": guessing}
DESIGNS = {
    "fisher": (FisherStep(), {model.name: genuine(model.name) for model in FisherStep.models()}),
    "beads-likert": (BeadsStep(), PATIENTS),
    "beads-analogue": (BeadsStep(scale="analogue", sequences=ANALOGUE_SEQUENCES), PATIENTS),
    "draws": (modelled("draws")[0], PATIENTS),
}

if __name__ == "__main__":
    people, random = int(sys.argv[1]) if sys.argv[1:] else 2_000, np.random.default_rng()
    for design, (step, populations) in DESIGNS.items():
        task = modelled(step)[1]
        for kind, respond in (populations | (GUESSING if design == "draws" else CARELESS)).items():
            raised = [list(task.flags(step, respond(step, random))) for _ in range(people)]
            flagged = np.mean([bool(flags) for flags in raised])
            excluded = np.mean([any(f.level == "exclude" for f in flags) for flags in raised])
            counts = Counter(flag.flag for flags in raised for flag in flags)
            causes = ", ".join(f"{name} {n / people:.1%}" for name, n in counts.most_common())
            print(f"{design}, {kind}: flagged {flagged:.1%}, excluded {excluded:.1%} ({causes})")
