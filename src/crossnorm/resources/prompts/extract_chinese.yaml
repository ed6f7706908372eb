# extract.yaml with examples in Chinese, for a model that reads the original answers.
# The examples are model-written.
extract:
  instruction: >-
    Here are questions and answers from a {culture_b} forum. List the social norms that the answer
    states, in English, one a line. Write each as a rule of thumb that judges an action. Add
    nothing that the answer does not say. If it states no norm, write "None".
  ask: |-
    Question: {question}
    Answer: {answer}
  examples:
    - question: 朋友住院了，去探病要注意什么？
      answer: 别不打招呼就去，人家可能在休息。带点水果或者鲜花，坐一会儿就走，待久了病人会累。
      reply: |-
        - It is wrong to visit a friend in hospital unannounced.
        - It is good to bring fruit or flowers to a friend in hospital.
        - It is considerate to keep a hospital visit short.
    - question: 在地摊上买东西讲价会不会很丢人？
      answer: 有什么丢人的，摊主开价的时候就留了余地。不过价都谈好了又不买，那就不厚道了。
      reply: |-
        - It is okay to bargain at a street stall.
        - It is wrong to walk away after agreeing on a price.
