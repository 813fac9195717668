"""Write the train and dev files of a bundled headline model.

Usage: python recipes/mix_headlines.py headline-zh|headline-en DATA OUT
"""

import json
import lzma
import sys
from pathlib import Path

# (set, style, one row kept in so many). Abstracts are long, so they cost the most to learn from.
SETS = {
    "zh": [("news-zh", "news", 1), ("titles-zh", "paper", 1)],
    "en": [("news-en", "news", 1), ("titles-en", "paper", 2)],
}
# Most Chinese rows are finance flashes and trending-topic blurbs; whole articles count twice.
REPEATED = {"chinanews", "cctv-weibo", "solidot", "sohu", "xinhua", "inshorts"}


def main(language: str, data: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for split in ("train", "dev"):
        with (out / f"{split}.jsonl").open("w", encoding="utf-8") as mixed:
            for name, style, stride in SETS[language]:
                if split == "dev" and style == "paper":
                    stride = 8  # choose the checkpoint mainly on news
                with lzma.open(data / name / f"{split}.jsonl.xz", "rt", encoding="utf-8") as lines:
                    for number, row in enumerate(map(json.loads, lines)):
                        if row.get("restricted") or number % stride:
                            continue
                        pair = {"text": row["text"], "summary": row["summary"], "style": style}
                        copies = 2 if split == "train" and row.get("source") in REPEATED else 1
                        mixed.write((json.dumps(pair, ensure_ascii=False) + "\n") * copies)


if __name__ == "__main__":
    main(sys.argv[1].removeprefix("headline-"), Path(sys.argv[2]), Path(sys.argv[3]))
