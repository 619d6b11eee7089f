"""Makes the error for a card that isn't here say where it is, whichever operation met it."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

from dibs.core.errors import InvalidInputError, NotFoundError
from dibs.core.later import Later

if TYPE_CHECKING:
    from dibs.workspace.team import elsewhere
else:
    elsewhere = Later("dibs.workspace.team.elsewhere")

Method = TypeVar("Method", bound=Callable[..., Any])


def says_where(method: Method) -> Method:
    """For a method of `Workspace`. The lock is let go before git is asked."""

    @wraps(method)
    def call(self: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return method(self, *args, **kwargs)
        except NotFoundError as error:
            raise elsewhere.with_whereabouts(error, self._stores, self._project) from None
        except InvalidInputError as error:
            # The card that is missing may be one that an argument names, such as a parent.
            if not isinstance(cause := error.__cause__, NotFoundError):
                raise
            better = elsewhere.with_whereabouts(cause, self._stores, self._project)
            if better is cause:
                raise
            message = error.message.replace(cause.message, better.message)
            raise InvalidInputError(message, better.hint, better.details) from None

    return cast(Method, call)
