"""What a user would write instead: tokenise, then gensim for each period on all cores. It takes FILES and YEARS."""

import glob
import json
import lzma
import os
import re
import sys
from collections import defaultdict

from gensim.models import Word2Vec

periods = defaultdict(list)
for path in glob.glob(sys.argv[1]):
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        for document in map(json.loads, lines):
            for sentence in re.split(r"[.!?]+", document["text"].lower()):
                periods[int(document["date"][:4]) // int(sys.argv[2])].append(re.findall(r"\w+", sentence))
for sentences in periods.values():
    Word2Vec(sentences, vector_size=100, window=5, min_count=5, sg=1, epochs=3, workers=os.cpu_count())
