"""Every word of the beads task that a participant reads. A study can replace each."""

from fisherbeads.tasks.contract.step import Question

# What the rating and the draws-to-decision versions have in common.
JAR_TEXTS = {
    "title": "The two jars",
    "instructions_jars": "Here are two jars of 100 beads. One is mostly red, and the other is "
    "mostly blue.",
    "instructions_drawing": "The jars are hidden, and beads are drawn from one of them, one at a "
    "time. You are not told which jar it is.\n\nEach bead goes back into its jar after you have "
    "seen it, so the jars never change.",
    "instructions_memory_aid": "The beads that you have seen stay on the screen as a reminder.",
    "red_jar_name": "Mostly red jar",
    "blue_jar_name": "Mostly blue jar",
    "red_jar_contents": "{majority} red, {minority} blue",
    "blue_jar_contents": "{majority} blue, {minority} red",
    "sequence_heading": "Round {sequence} of {sequences}",
    "sequence_text": "One of these jars is now chosen for this round, and both are hidden.",
    "bead_count": "Bead {bead}",
    "memory_aid_label": "Earlier beads",
    "red_bead": "red",
    "blue_bead": "blue",
    "instructions_ratios": "The mix of colours changes from round to round. You will see the jars "
    "at the start of each.",
    "ratio_reminder": "Jars of {majority} to {minority}",
    "bonus_heading": "Your bonus",
    "instructions_likert": "After each bead, say which jar you think the beads are coming from, "
    "and how sure you are. You can change your mind at any bead.\n\nClick or tap an answer, or "
    "press its number key.",
    "instructions_analogue": "After each bead, click or tap on the line to say which jar you "
    "think the beads are coming from. The nearer to an end, the surer you are. You can change "
    "your mind at any bead.\n\nWith a keyboard, move with the arrow keys (faster with Shift) and "
    "press Enter.",
    "likert_1": "Sure red",
    "likert_2": "Likely red",
    "likert_3": "Maybe red",
    "likert_4": "No idea",
    "likert_5": "Maybe blue",
    "likert_6": "Likely blue",
    "likert_7": "Sure blue",
    "analogue_red_end": "Sure it is the red jar",
    "analogue_middle": "No idea",
    "analogue_blue_end": "Sure it is the blue jar",
    "screen_reader_scale_value": "Red jar {left}%, blue jar {right}%",
    "screen_reader_scale_untouched": "No answer yet. Use the arrow keys, then Enter.",
}

TEXTS = JAR_TEXTS | {
    "question": "Which jar are the beads coming from?",
    "instructions_bonus": "At the end, the computer picks {paid} of your answers at random. Each "
    "earns up to {prize}, depending on which jar it really was.\n\nBeing sure earns the most if "
    "you are right, and nothing if you are wrong. You can expect the highest bonus by saying "
    "exactly how sure you really are.",
    "bonus_table_answer": "Your answer",
    "bonus_table_red": "If it was the red jar",
    "bonus_table_blue": "If it was the blue jar",
    "bonus_question": "How can you expect the highest bonus?",
    "bonus_answer_sure": "By always saying that I am sure",
    "bonus_answer_honest": "By saying how sure I really am",
    "bonus_answer_quick": "By answering as quickly as I can",
}

QUESTIONS = [
    Question(
        text="What happens to a bead after you have seen it?",
        options=["It is thrown away", "It goes into the other jar", "It goes back into its jar"],
        correct=3,
    ),
    Question(
        text="Can a red bead come from the mostly blue jar?",
        options=["Yes, but less often than a blue one", "No, never"],
        correct=1,
    ),
]
