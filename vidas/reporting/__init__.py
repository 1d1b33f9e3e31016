"""Verdicts, incidents and repairs as text, exports, log lines and notifications."""
