"""The verij command."""
