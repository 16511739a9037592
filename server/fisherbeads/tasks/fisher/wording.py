"""Every word of the fisher task that a participant reads. A study can replace each."""

from fisherbeads.tasks.contract.step import Question

TEXTS = {
    "title": "The fisherman",
    "instructions_story": "A fisherman has caught a red fish in one of two lakes. Your task is to "
    "judge which lake it came from.\n\nYou get two clues each time: his baskets, and the fish in "
    "the lakes.",
    "instructions_baskets": "First you see two baskets, for a moment only. They show how much he "
    "likes each lake: the bigger the basket, the more often he goes to the lake on that side.\n\n"
    "Here he goes to the left lake more often.",
    "instructions_lakes": "Then you see the two lakes, each with 100 fish. The more red fish a "
    "lake has, the easier it is to catch a red one there. There is no need to count them.\n\n"
    "Here the right lake has more red fish.",
    "instructions_scale": "Use both clues, and click or tap on the half ring. The nearer to an "
    "end, the surer you are of that lake. The top means that you cannot tell.\n\nWith a keyboard, "
    "move with the arrow keys (faster with Shift) and press Enter. You can try it here.",
    "instructions_summary": "Each round starts with a cross: please look at it. The baskets and "
    "the lakes follow. Every round is a new catch, with new baskets and new lakes.\n\nAnswer as "
    "quickly and as accurately as you can.",
    "scale_left": "I’m sure\nLEFT LAKE",
    "scale_middle": "I don’t know",
    "scale_right": "I’m sure\nRIGHT LAKE",
    "practice_heading": "Practice",
    "practice_text": "First come some rounds for practice ({count} in all). They do not count.",
    "main_heading": "Ready to start",
    "main_text": "The real rounds start now ({count} in all). Answer as quickly and as accurately "
    "as you can.",
    "break_heading": "Take a short break",
    "break_text": "You have done {done} of {count} rounds. Go on when you are ready.",
    "paused_heading": "Paused",
    "paused_text": "The task was out of view for a moment. Please keep it in view, because the "
    "baskets show only briefly.",
    "screen_reader_fisherman": "A fisherman holds up a red fish.",
    "screen_reader_baskets": "Basket sizes: left {left}, right {right}.",
    "screen_reader_lakes": "Red fish out of 100: left lake {left}, right lake {right}.",
    "screen_reader_scale": "Which lake did the red fish come from?",
    "screen_reader_scale_value": "Left lake {left}%, right lake {right}%",
    "screen_reader_scale_untouched": "No answer yet. Use the arrow keys, then Enter.",
}

QUESTIONS = [
    Question(
        text="What does a bigger basket tell you?",
        options=[
            "That lake has more red fish",
            "The fisherman goes to that lake more often",
            "That lake is bigger",
        ],
        correct=2,
    ),
    Question(
        text="Both baskets are the same size, and the left lake has far more red fish. "
        "Where did the red fish probably come from?",
        options=["The left lake", "The right lake", "Both are equally likely"],
        correct=1,
    ),
]
