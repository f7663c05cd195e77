"""Options that users give: a wrong one gets a one-line error. It lives in the lowest layer, as errors do."""

from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from picsense.storage.errors import UsageError


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @classmethod
    def checked(cls, **options: object) -> Self:
        try:
            return cls.model_validate(options)
        except ValidationError as error:
            fault = error.errors()[0]
            raise UsageError(f"The option {fault['loc'][0]} is wrong: {fault['msg'].lower()}.") from error
