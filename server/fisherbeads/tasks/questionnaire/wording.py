"""The words around a questionnaire's items. A study can replace each."""

TEXTS = {
    "yes": "Yes",
    "no": "No",
    "page_count": "Page {page} of {pages}",
    "optional_label": "(optional)",
    "clear_answer_button": "Clear my answer",
    "number_expected": "Please enter a number.",
    "number_unclear": "This can be read in two ways. Please write either {whole} or {decimal}.",
    "number_too_low": "Please enter {minimum} or more.",
    "number_too_high": "Please enter {maximum} or less.",
}
