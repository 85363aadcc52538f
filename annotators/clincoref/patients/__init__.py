"""Following things across each patient's notes."""
