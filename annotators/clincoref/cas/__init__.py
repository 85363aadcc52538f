"""XMI in and out, type systems, and ordered, typed access to a CAS."""
