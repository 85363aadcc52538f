"""Headings, sentences and tokens as character spans: nothing here sees a CAS."""
