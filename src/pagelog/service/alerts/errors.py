from pagelog.errors import PagelogError


class DeliveryError(PagelogError):
    """An alert did not reach its target. The message holds no part of the target's URL that may be secret."""

    def __init__(self, reason: str, final: bool = False) -> None:
        super().__init__(reason)
        self.final = final  # trying again will not help
