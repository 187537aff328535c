"""Importing this extension module raises ImportError if the processor cannot run halfturn._core."""
