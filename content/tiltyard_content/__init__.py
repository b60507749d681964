"""The schema that designers write packs in, the loader, and the shipped packs."""
