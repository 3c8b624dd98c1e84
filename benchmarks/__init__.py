"""Times each job beside its peer: python -m benchmarks --help"""
