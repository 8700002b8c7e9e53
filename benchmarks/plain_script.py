"""What a user would write instead: tokenise, then gensim for each year on all cores."""

import json
import lzma
import os
import re
import sys
from collections import defaultdict

from gensim.models import Word2Vec

years = defaultdict(list)
with lzma.open(sys.argv[1], "rt", encoding="utf-8") as lines:
    for document in map(json.loads, lines):
        for sentence in re.split(r"[.!?]+", document["text"].lower()):
            years[document["date"][:4]].append(re.findall(r"\w+", sentence))
for sentences in years.values():
    Word2Vec(sentences, vector_size=100, window=5, min_count=5, sg=1, epochs=3, workers=os.cpu_count())
