from tests.service.conftest import owner

__all__ = ["owner"]
