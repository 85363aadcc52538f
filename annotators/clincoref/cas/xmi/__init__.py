"""The XMI path: parse once with lxml, load the types in use into a cassis CAS, and write back what changed."""
