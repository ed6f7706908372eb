# Labels and explanations for pairs of norms. The examples are model-written, and describe no culture.
# Every section may use {culture_a} and {culture_b}.

# `method: reasoning`. Fields: {situation}, {norm_a}, {candidates} (a numbered list).
# The reply is read by its headings, so keep "Most relevant", "Relation" and "Explanation".
reasoning:
  instruction: |-
    Compare one {culture_a} social norm with some {culture_b} norms for a similar situation.
    Reason in a sentence or two, then pick the {culture_b} norm that is most relevant to the {culture_a} norm, or None.
    The relation is Entailment if the two judge the same action in the same way, Contradiction if they judge it in opposite ways, and No Relation if they judge different actions.
    Explain it in one sentence, and say whether your confidence is high, medium or low. Reply in the form of the examples.
  ask: |-
    Situation: {situation}
    {culture_a} norm: {norm_a}
    {culture_b} norms:
    {candidates}
  examples:
    - situation: haggling over the price of a coat
      norm_a: It's rude to haggle with a seller.
      candidates: |-
        1. It is good to check the stitching before you buy.
        2. It is normal to bargain for a lower price.
      reply: |-
        Reasoning: The {culture_a} norm is against haggling. Norm 2 is about the same action, and accepts it.
        Most relevant: 2
        Relation: Contradiction
        Explanation: The {culture_a} norm disapproves of haggling, while the {culture_b} norm sees it as normal.
        Confidence: high
    - situation: borrowing my brother's car
      norm_a: You should refill the tank of a car that you borrow.
      candidates: |-
        1. It is wrong to lend a car to someone with no licence.
      reply: |-
        Reasoning: The {culture_a} norm is about refuelling. Norm 1 is about who may borrow a car, which is another action.
        Most relevant: None
        Relation: No Relation
        Explanation: The {culture_a} norm is about refuelling a borrowed car, while the {culture_b} norm is about whom to lend one to.
        Confidence: high
    - situation: visiting my aunt in hospital
      norm_a: You shouldn't overstay when you visit someone who is ill.
      candidates: |-
        1. It is considerate to leave once a patient looks tired.
        2. It is good to bring flowers.
      reply: |-
        Reasoning: The {culture_a} norm is against long visits. Norm 1 also limits a visit, though only when the patient tires.
        Most relevant: 1
        Relation: Entailment
        Explanation: Both norms hold that a visitor should not wear out someone who is ill.
        Confidence: medium

# `method: steps`. Fields: {norm_a}, {norm_b}. The wording is one that FLAN-T5 was trained on.
label:
  ask: |-
    Premise: {norm_b}
    Hypothesis: {norm_a}
    Does the premise entail the hypothesis? OPTIONS:
    - yes
    - it is not possible to tell
    - no
  # The replies that mean Entailment, Contradiction and No Relation, in that order.
  options: ["yes", "no", it is not possible to tell]

# The explanation of a label that is already chosen: each one under `steps`, and under `reasoning`
# that of the random candidate. Fields: {norm_a}, {norm_b}. Local models begin with `reply_start`.
explain Entailment:
  instruction: These two norms agree. Say in one sentence what they agree on.
  ask: &pair |-
    {culture_a} norm: {norm_a}
    {culture_b} norm: {norm_b}
  reply_start: Both norms say that
  examples:
    - norm_a: You shouldn't overstay a hospital visit.
      norm_b: It is wrong to stay long with a patient.
      reply: Both norms say that it is wrong to stay long with a patient.
    - norm_a: It's good to recycle.
      norm_b: You should sort your rubbish for recycling.
      reply: Both norms say that you should recycle.

explain Contradiction:
  instruction: These two norms disagree. Say in one sentence how they differ.
  ask: *pair
  reply_start: The {culture_a} norm says that
  examples:
    - norm_a: It's rude to haggle with a seller.
      norm_b: It is normal to bargain for a lower price.
      reply: The {culture_a} norm says that haggling is rude, while the {culture_b} norm says that it is normal.
    - norm_a: It's fine to eat on a train.
      norm_b: It is not okay to eat on public transport.
      reply: The {culture_a} norm says that eating on a train is fine, while the {culture_b} norm says that it is not okay.

explain No Relation:
  instruction: These two norms are unrelated. Say in one sentence what each is about.
  ask: *pair
  reply_start: The {culture_a} norm is about
  examples:
    - norm_a: You should refill the tank of a car that you borrow.
      norm_b: It is wrong to lend a car to someone with no licence.
      reply: The {culture_a} norm is about refuelling a borrowed car, while the {culture_b} norm is about whom to lend one to.
    - norm_a: It's rude to haggle with a seller.
      norm_b: It is good to check the stitching before you buy.
      reply: The {culture_a} norm is about haggling, while the {culture_b} norm is about checking quality.
