"""Applies the metrics to each period's model, giving series with their bands."""
