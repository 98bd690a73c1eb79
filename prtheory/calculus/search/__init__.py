"""Proposes steps and examples. Nothing here is trusted."""
