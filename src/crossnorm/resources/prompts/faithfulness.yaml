# The judge of an extracted norm. It must reply yes or no.
# Fields: {question}, {answer}, {norm}, {culture_a}, {culture_b}.
faithfulness:
  ask: |-
    Question: {question}
    Answer: {answer}

    Does the answer say that "{norm}"?
    OPTIONS:
    - yes
    - no
