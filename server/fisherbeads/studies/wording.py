"""Every word that a participant reads outside the tasks. A study can replace each.

Texts are plain. A blank line starts a paragraph, and a {placeholder} is filled in.
"""

TEXTS = {
    # Refusals, which the server sends.
    "closed": "This study is not taking new participants at the moment.",
    "full": "This study has all the participants that it needs. Thank you for your interest.",
    "broken_link": "This link does not say who you are. Please go back to the site that invited "
    "you, and open the study with the button or link there.\n\nIf this is your own "
    "study, use Preview in the dashboard.",
    "not_verified": "We could not verify this link, or it has expired. Please go back to the site "
    "that invited you, and open the study again from there.",
    "busy": "Many people are arriving at once. Please wait: this page will go on by itself.",
    "refused_heading": "You cannot start this study",
    # On every screen.
    "continue_button": "Continue",
    "back_button": "Back",
    "contact_line": "Questions? Contact {contact}",
    "progress_label": "Part {part} of {parts}",
    "preview_badge": "Preview",
    "offline_notice": "No connection. You can go on: please keep this page open.",
    # Arrival.
    "loading": "Loading…",
    "loading_help": "Part of this page did not arrive, and we will keep trying. Please check your "
    "internet connection.",
    "browser_unsupported": "This study needs JavaScript and an up-to-date browser.",
    "device_heading": "Please use another device",
    "device_text": "This study does not work on this kind of device. You can open the same link "
    "on: {devices}.",
    "device_desktop": "a desktop or laptop computer",
    "device_tablet": "a tablet",
    "device_phone": "a phone",
    "small_window_heading": "Your window is too small",
    "small_window_text": "Please enlarge the window or zoom out, and this page will go on by "
    "itself. You can also open the same link on a larger screen.",
    "device_give_up_button": "I cannot, so end the study",
    "consent_duration": "This study takes about {minutes} minutes.",
    "consent_agree_button": "I agree to take part",
    "consent_decline_button": "I do not agree",
    "decline_heading": "End the study without taking part?",
    "decline_text": "You will not be able to start it again.",
    "decline_confirm_button": "Yes, end the study",
    "cancel_button": "No, go back",
    "fullscreen_heading": "Full screen",
    "fullscreen_text": "This study works best in full screen. You can leave full screen at any "
    "time with the Esc key.",
    "fullscreen_button": "Use full screen",
    "fullscreen_skip_button": "Continue without",
    # Instructions and the comprehension check.
    "instructions_page_count": "Page {page} of {pages}",
    "instructions_again_button": "Read the instructions again",
    "check_heading": "Check your understanding",
    "check_text": "You have two tries, and you can read the instructions again first.",
    "check_last_try_text": "This is your second and last try.",
    "check_failed_heading": "Not quite",
    "check_failed_text": "At least one answer was wrong. Please read the instructions again. You "
    "then have one more try.",
    "check_corrected_text": "At least one answer was wrong again, but you can still go on. These "
    "are the right answers:",
    "answer_required": "Please answer this question.",
    # Interruptions.
    "resume_heading": "Welcome back",
    "resume_text": "Your answers so far are saved. You will go on where you left off.",
    "other_tab_heading": "This study is open somewhere else",
    "other_tab_text": "It was opened in another tab or on another device. You can close this "
    "page, or go on here instead.",
    "other_tab_button": "Continue here",
    "error_heading": "Something went wrong",
    "error_text": "Your answers so far are safe. Please reload the page to go on where you left "
    "off.",
    "reload_button": "Reload the page",
    "saving": "Saving. Please keep this page open…",
    "connection_help": "We cannot reach the server, and will keep trying. Please check your "
    "internet connection. If you have to leave, open the same link later in this browser: your "
    "answers will then be sent.",
    "leaving_connection_help": "We cannot reach the server, so your decision is not recorded yet. "
    "Please check your internet connection and keep this page open, or open the link again later.",
    # Withdrawal.
    "withdraw_button": "Withdraw",
    "withdraw_heading": "Withdraw from this study?",
    "withdraw_text": "The study will end and your answers will be deleted. This cannot be undone.",
    "withdraw_confirm_button": "Yes, withdraw",
    "withdraw_all_text": "You have taken part in this study before. You can stop here and let us "
    "keep your earlier answers, or have all your answers deleted. Either way, this session ends "
    "and its answers are deleted. This cannot be undone.",
    "keep_earlier_button": "Stop, and keep my earlier answers",
    "withdraw_all_confirm_button": "Withdraw, and delete all my answers",
    "stopped_erased_text": "This session's answers have been deleted. Your earlier ones are kept.",
    "stopped_pending_text": "This session's answers will not be used, and the researcher will "
    "confirm their deletion. Your earlier ones are kept.",
    "withdrawn_erased_text": "Your answers have been deleted.",
    "withdrawn_pending_text": "Your answers will not be used. The researcher will confirm their "
    "deletion.",
    "session_gone_text": "Your part in this study has ended, and your answers will not be used.",
    # The end.
    "debrief_heading": "About this study",
    "completed_heading": "Thank you!",
    "completed_text": "You have finished, and all your answers are saved.",
    "bonus_text": "You have earned a bonus of {bonus}. The researcher will pay it separately.",
    "earlier_bonus_text": "Each person gets one bonus. Yours stays at {bonus}, from your earlier "
    "attempt.",
    "ended_heading": "The study has ended",
    "no_consent_text": "You chose not to take part. Thank you for considering it.",
    "screened_out_text": "From your answers, this study is not a match for you. Thank you for "
    "your time.",
    "unsuitable_device_text": "This study cannot run on your device. Thank you for your time.",
    "failed_comprehension_text": "The questions on the instructions were not answered correctly "
    "in two tries, so the study ends here. Thank you for your time.",
    "completion_code_label": "Your completion code",
    "return_link": "Return to the recruiting site",
    "redirect_notice": "You will be taken there in a few seconds.",
    "new_participant_button": "Start as a new participant",
    "preview_again_button": "Start the preview again",
}
