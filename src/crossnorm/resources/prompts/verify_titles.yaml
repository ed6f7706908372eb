# The judge of a match between two short titles, which a small model answers better than the
# default question. It is too strict for long texts. Fields: {situation}, {question}.
verify:
  ask: |-
    Does the second text say roughly the same thing as the first, perhaps in another language? Answer yes or no.

    First: {situation}
    Second: {question}
