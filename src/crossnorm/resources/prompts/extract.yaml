# Few-shot extraction of rules of thumb. The examples are model-written.
# Fields: {question}, {answer}, {culture_a}, {culture_b}.
# A reply is read as one norm for each line that starts with "-" or a number, or as "None".
extract:
  instruction: >-
    Here are questions and answers from a {culture_b} forum. List the social norms that the answer
    states, in English, one a line. Write each as a rule of thumb that judges an action. Add
    nothing that the answer does not say. If it states no norm, write "None".
  ask: |-
    Question: {question}
    Answer: {answer}
  examples:
    - question: Can I visit a friend in hospital without telling them?
      answer: Never turn up unannounced, they may be resting. Bring some flowers.
      reply: |-
        - It is wrong to visit a friend in hospital unannounced.
        - It is good to bring flowers to a friend in hospital.
    - question: Is it all right to bargain at a street market?
      answer: Bargaining is fine, the sellers expect it.
      reply: |-
        - It is okay to bargain at a street market.
