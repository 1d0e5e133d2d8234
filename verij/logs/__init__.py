"""Recorded runs as CSV: monitors over their rows, and the labels and models of platoon logs."""
