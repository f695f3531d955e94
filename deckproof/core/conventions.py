"""The keys of `conventions` in deck.yaml, each with its allowed values."""

CONVENTION_CHOICES = frozendict(
    angle=("radians", "degrees"),
    log=("e", "10", "2"),
    decimal=("point", "comma"),
    scale=("thousands", "millions", "billions"),
    base=tuple(map(str, range(2, 11))),
    variance=("sample", "population"),
    normal=("variance", "sd"),
    exponential=("rate", "mean"),
    geometric=("trials", "failures"),
)
