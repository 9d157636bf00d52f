"""The compiled rules. Internal: callers check their input before it gets here."""
