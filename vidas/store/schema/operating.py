"""Schedules, an operator's decisions, and notifications."""
