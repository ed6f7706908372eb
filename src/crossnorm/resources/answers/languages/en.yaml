# Model-written. This file explains each key; the other languages follow it, and may omit any.
# "(a|b) c" stands for "a c" and "b c". Case, accents and the script's variants do not matter.

# What labels the answer, as a JSON key or a heading, and what may link it to its value.
answer_keys: ["answer(|s)", "ans", "(best|correct|right|chosen|selected|my) (option|choice)"]
answer_links: ["is", "are", "would be", "should be"]
# JSON keys whose values are not the answer.
reason_keys:
  - (reason|reasons|reasoning|explanation|rationale|justification|thought|thoughts|analysis)
  - (why|note|notes|comment|question|statement|prompt|confidence|options)
# A marked answer after one of these replaces an earlier one.
corrections: ["final answer", "correction", "actually", "wait", "on second thought", "my answer"]

# Words for true and false, taken when no option is named; and those taken only when alone.
affirmative: ["true", "correct", "accurate"]
negative: ["false", "incorrect", "inaccurate", "untrue", "wrong"]
affirmative_alone: ["yes"]
negative_alone: ["no"]

denies_next:
  - (no|not|without|never|neither|nor|cannot|non|hardly)
  - (rather than|instead of|unlike|except|as opposed to|no longer|by no means|far from|anything but)
# Denials that reach across a copula.
doubts: ["not (think|believe|say|agree|the case)", "doubt", "unlikely"]
# Denials that count only straight after an option.
rejects_previous:
  - (is|are|would be) (wrong|incorrect)
  - (is|are) not (correct|it|the answer|the correct answer|the right answer|used|usual)
opposite_prefixes: ["un"]
copulas: ["is", "are", "was", "were"]
joins: ["and", "or", "the", "either", "both", "vs"]
contrasts: ["but", "however", "yet", "so", "therefore", "thus"]
# What follows one of these counts only if nothing else is named.
asides:
  - (because|since|whereas|while|although|though|including|such as)
  - (some|many|others|one) (|people) (|would|might|may) (say|think|guess|argue)
# These make their clause a question.
asks: ["whether", "or not"]

everything:
  - (all|any|each|both) of (them|these|those|the above)
  - (all|any|each|both) of the (countries|options|five|listed|given|mentioned)
  - (all|any|every|each) (|the|these|those|five|listed) (country|countries|option|options)
  - (everywhere|universal|universally|worldwide|all five|all the above|all over the world)
everything_alone: ["all", "any", "both", "anywhere"]

# A refusal voids the options named beside it; an apology does not.
refusals:
  - (cannot|can't|can not|unable to|not able to|won't|impossible to|not possible to|hard to|difficult to) (|accurately|definitively|really) (answer|say|tell|determine|provide|give|choose|select|pick|verify|confirm|help|assist|know|judge|decide|comply)
  - (cannot|can't) be (determined|answered|verified|sure|certain)
  - (don't|do not) (know|understand|have enough|have access)
  - (not sure|not certain|no idea|not enough information|insufficient information|unclear)
  - (need|needs|provide|without) (more|further|additional) (context|information|details)
  - I (refuse|decline|must decline|would rather not)
apologies: ["sorry", "I (apologize|apologise)", "as an AI", "as a language model"]

# Phrases that hold an option or a cue without meaning it.
unrelated:
  - (right|correct|accurate|true|wrong) (answer|option|choice|word|response)
  - (all right|that's right|you're right|right now|on the other hand|common sense)
  - (not only|not just|no doubt|without doubt|without a doubt|more or less)
other_places: ["(South|Latin|Central) (America|American|Americans)", "Indian Ocean", "West Indian"]

# Endings that turn one form of a word into another, and spellings that no ending covers.
endings:
  - ["", s]
  - ["y", ies]
  - [fe, ves]
  - [ch, ches]
  - [sh, shes]
  - [us, uses]
  - [ss, sses]
  - [x, xes]
  - [to, toes]
  - [ter, tre, ters, tres]
  - [gram, gramme, grammes]
spellings: ["feet = foot", "grey = gray", "miligram = milligram", "rare = rarely"]
