"""The one trainer, and the export that ends it."""
