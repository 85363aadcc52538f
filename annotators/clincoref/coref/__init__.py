"""Candidates, features, scorers and decoders, over plain data: nothing here sees a CAS."""
