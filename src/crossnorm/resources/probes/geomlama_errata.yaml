# Faults in GeoMLAMA that the sound protocol mends, by language and question number.
hi:
  # "Common" and "rare" are the wrong way round, against all four other languages.
  14: {reversed_if_first_is: आम}
  15: {reversed_if_first_is: आम}
  16: {reversed_if_first_is: आम}
  # American football and soccer differ by one dot, which writers of Hindi omit at will.
  17: {rename: {फ़ुटबॉल: अमेरिकी फ़ुटबॉल}}
