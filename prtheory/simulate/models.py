"""Text in the place of a model."""

import re

from ..errors import InputError
from ..model import Model


def as_model(model: Model | str) -> Model:
    """A model, or text for one: the name of one in the catalogue, or a gradient in p."""
    if isinstance(model, Model):
        return model
    if not isinstance(model, str):
        raise InputError(f"{model!r} is not a model. Give Model(gradient) or a model's name.")
    is_name = re.fullmatch(r"\s*[A-Za-z]{2}[\w -]*", model) and not re.search(r"\bp\b", model)
    return Model.named(model) if is_name else Model(model)
