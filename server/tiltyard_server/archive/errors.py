"""It is apart from `objects`, so that it can be imported without loading obstore."""

from tiltyard_server.stores.base import StoreUnavailable


class ArchiveUnavailable(StoreUnavailable):
    """The archive did not answer, refused, or is not the store's. The store itself may be well."""
