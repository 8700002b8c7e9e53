"""The encoder that [contextual] takes by itself, and the text that it does not suit."""

DEFAULT_ENCODER = "distilbert/distilbert-base-uncased"


def misfit_note(model: str, language: str | None) -> str | None:
    if language in (None, "en") or model.partition("@")[0] != DEFAULT_ENCODER:
        return None
    return (
        f"The default encoder is for English, and the text is in '{language}', so its senses and verdicts of "
        "meaning may be wrong. Set `model` under [contextual] to one for that language."
    )
