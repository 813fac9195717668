"""Chinese names: where a text has them, and their usual short forms."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from keygist.text.script import is_han
from keygist.text.words import Word

_PERSON_TAGS = ("nr", "nrt", "nrfg")
_NAME_TAGS = (*_PERSON_TAGS, "ns", "nt", "nz")
_UNLISTED = "x"  # rjieba's tag for a word that its dictionary lacks

_SURNAMES = frozenset(
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蒋蔡余杜叶程苏魏吕丁"
    "沈姚卢姜崔钟谭陆汪范廖贾夏韦付邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵钱严覃武戴莫孔汤邢"
)
# The characters that foreign names are spelt with.
_SOUNDS = frozenset(
    "阿埃艾爱安昂奥巴拜班邦保鲍贝本比彼宾波伯勃博布查达戴丹道德登迪蒂丁杜顿多厄恩尔耳法凡菲费芬夫弗"
    "福盖甘冈戈格贡古哈海罕汉豪赫亨胡霍基吉加贾杰捷金喀卡凯坎康考柯科克肯库夸奎昆拉莱赖兰朗劳勒雷蕾"
    "里利莉丽林琳隆卢鲁伦罗洛马玛迈麦曼梅蒙米密敏摩莫默姆穆纳娜乃奈内尼妮涅宁纽努诺欧帕潘佩彭蓬皮珀"
    "普奇齐乔切钦琼茹瑞萨塞赛桑瑟森沙莎舍施什史舒斯丝松苏索塔泰坦汤特提廷图托陀娃瓦旺威韦维温文沃乌"
    "伍西希锡夏谢辛休逊雅亚娅扬耶叶伊因尤约泽扎詹芝朱兹佐茨"
)
# Short forms that are not simply some of the name's own characters.
_SHORT = dict(
    pair.split(":")
    for pair in (
        "上海:沪 广东:粤 广州:穗 福建:闽 山东:鲁 山西:晋 河南:豫 河北:冀 湖北:鄂 湖南:湘 江西:赣 "
        "安徽:皖 重庆:渝 四川:蜀 云南:滇 贵州:黔 广西:桂 海南:琼 甘肃:陇 成都:蓉 宁波:甬 南京:宁 "
        "中国:华 我国:中国 中方:中国 美方:美国 俄方:俄罗斯 日方:日本 中国人民银行:央行 澳大利亚:澳洲"
    ).split()
)
# On its own, each of these characters names a place.
_PLACES = frozenset(
    "美英德俄韩澳欧乌伊叙沪粤穗闽鲁晋豫冀鄂湘赣皖渝蜀滇黔桂琼陇蓉甬京津浙苏陕辽疆港泰菲缅"
)


def find_names(words: Iterable[Word]) -> Iterator[Word]:
    """Names of two characters or more. The segmenter shreds foreign ones, so they are rejoined."""
    held = None
    for word in words:
        if held and held.end == word.start and _continues(held, word):
            held = Word(held.text + word.text, held.start, word.end, "nrt")
            continue
        if held and is_name(held):
            yield held
        held = word
    if held and is_name(held):
        yield held


def _continues(left: Word, right: Word) -> bool:
    if not _SOUNDS.issuperset(left.text + right.text):
        return False
    if any(len(w.text) == 1 and w.tag in ("v", "p", "d", "f", "a", "j") for w in (left, right)):
        return False
    # Two well-known names side by side stay two.
    return not all(len(word.text) > 1 and _listed_tag(word.text) for word in (left, right))


def is_name(word: Word) -> bool:
    text = word.text
    if len(text) < 2 or not is_han(text[0]):
        return False
    if word.tag == _UNLISTED:
        return (text[0] in _SURNAMES and len(text) < 4) or _SOUNDS.issuperset(text)
    if word.tag in _PERSON_TAGS:  # the dictionary files many plain words under these
        return text[0] in _SURNAMES or len(text) > 2 or _SOUNDS.issuperset(text)
    return word.tag in _NAME_TAGS


def may_stand_for(piece: str, name: Word) -> bool:
    """Whether the start or the end of a name is a word in its own right: 广东, 外交部."""
    tag = _listed_tag(piece)
    if name.tag not in (*_PERSON_TAGS, _UNLISTED):
        return tag is not None
    return tag is not None and tag not in _PERSON_TAGS and not _SOUNDS.issuperset(name.text)


def is_supported(word: Word, source: str) -> bool:
    """Whether a Chinese word is no name, or is one that the folded source has in some form."""
    text = word.text
    if text in source:
        return True
    short_forms = "".join(short for name, short in _SHORT.items() if name in source)
    if text in short_forms:
        return True
    abbreviated = len(text) == 1 or word.tag in ("j", _UNLISTED)
    if abbreviated and any(c in _PLACES and c not in source + short_forms for c in text):
        return False
    if not is_name(word):
        return True
    if word.tag in (*_PERSON_TAGS, _UNLISTED):  # a piece may be missing, or two run together
        cuts = range(2, len(text))
        return any(_is_whole(text[:cut], source) and _is_plain(text[cut:]) for cut in cuts)
    if len(text) == 2 and all(c in _PLACES | {"中", "日", "法"} and c in source for c in text):
        return True  # 中美
    return re.search(r"\w{0,4}".join(map(re.escape, text)), source) is not None  # 北大


def _is_whole(name: str, source: str) -> bool:
    return re.search(f"{re.escape(name)}(?![{''.join(_SOUNDS)}])", source) is not None


def _is_plain(rest: str) -> bool:
    return _listed_tag(rest) in ("v", "p", "d", "c", "a", "n", "vn")


@lru_cache(maxsize=1 << 14)
def _listed_tag(text: str) -> str | None:
    import rjieba

    (word, tag), *_ = rjieba.tag(text)
    return str(tag) if word == text and tag != _UNLISTED else None
