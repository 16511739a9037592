"""Every word of the draws-to-decision task that a participant reads. A study can replace each."""

from fisherbeads.tasks.beads.wording import JAR_TEXTS

TEXTS = JAR_TEXTS | {
    "instructions_deciding": "After each bead you can see another one, or decide which jar the "
    "beads are coming from. Decide as soon as you are sure.",
    "question": "Would you like another bead, or have you decided?",
    "last_bead_question": "That was the last bead. Which jar is it?",
    "draw_button": "Draw another bead",
    "choose_red_button": "It is the red jar",
    "choose_blue_button": "It is the blue jar",
    "rating_question": "Which jar are the beads coming from?",
    "instructions_bonus": "Each round starts with {endowment}. The first bead is free, and each "
    "further bead costs {price}. Choosing the wrong jar costs {penalty}. What is left is what the "
    "round earns, and that is never less than nothing.",
    "instructions_all_paid": "Your bonus is what all the rounds earn together. You will see it at "
    "the end.",
    "instructions_some_paid": "At the end, the computer picks {paid} of the rounds at random. Your "
    "bonus is what they earn.",
    "bonus_table_beads": "Beads seen",
    "bonus_table_right": "Right jar",
    "bonus_table_wrong": "Wrong jar",
    "stakes": "Decide now, and this round earns {right} if you are right and {wrong} if you are "
    "wrong.",
    "bead_price": "Another bead costs {price}.",
    "bonus_question": "What lowers the amount that a round earns?",
    "bonus_answer_beads": "Only drawing more beads",
    "bonus_answer_jar": "Only choosing the wrong jar",
    "bonus_answer_both": "Both drawing more beads and choosing the wrong jar",
}
