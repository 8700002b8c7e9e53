"""The encoder that [contextual] takes by itself, and the text that it does not suit."""

DEFAULT_ENCODER = "distilbert/distilbert-base-uncased"
MULTILINGUAL_ENCODER, MULTILINGUAL_LAYERS = "FacebookAI/xlm-roberta-base", 11
_ENGLISH_ENCODERS = (DEFAULT_ENCODER, "FacebookAI/roberta-large")  # those that the manual proposes


def misfit_note(model: str, language: str | None) -> str | None:
    if language in (None, "en") or model.partition("@")[0] not in _ENGLISH_ENCODERS:
        return None
    return (
        f"The encoder is for English, and the text is in '{language}', so its senses and verdicts of "
        f'meaning may be wrong. Under [contextual], set model = "{MULTILINGUAL_ENCODER}" and '
        f"layers = {MULTILINGUAL_LAYERS}."
    )
