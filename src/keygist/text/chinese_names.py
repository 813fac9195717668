"""Chinese names: where a text has them, and their usual short forms."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from keygist.text.words import Word, is_listed, iter_words

_PERSON_TAGS = ("nr", "nrt", "nrfg")
_NAME_TAGS = (*_PERSON_TAGS, "ns", "nt", "nz")
_UNLISTED = "x"  # rjieba's tag for a word that it cannot place
_MAYBE_NAMES = frozenset([*_NAME_TAGS, _UNLISTED])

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
        "中国:对华 我国:中国 中方:中国 美方:美国 俄方:俄罗斯 日方:日本 "
        "中国人民银行:央行 澳大利亚:澳洲"
    ).split()
)
# Everyday words that the dictionary tags as names.
_NOT_NAMES = frozenset(
    """
    曝光 上市 新一轮 深度 扎堆 城市 大战 大佬 上市公司 关联 回国 加盟 外国 家族 印发 快讯 周知
    通讯 齐发 江湖 大国 惠及 力争 东西 青春 顾客 红利 加密 论文 英雄 波及 普及 和平 抗议 曙光
    多国 美丽 国际化 史诗 井喷 入口 聊天 科普 巨变 达成协议 上岗 扎根 大关 黑马 云集 护城河 申报
    国宝 董秘 中断 大海 入市 国家队 星星 杜绝 王座 宜居 普通 交易所 信息安全 大力发展 新建 城镇
    大省 上路 上台 龙虾 新晋 世界观 谢谢 缅怀 海峡 大奖 换机 黄牛 嘉宾 蓝海 和谈 海归 台风 史前
    延时 古城 毛利 新春 万能 多达 滑坡 上门 大山 联网 金银 长寿 重大进展 最新进展 公共交通
    公共场所 克隆 本科生 新旧 长度 山寨 深山 纳米 兴旺 山区 顾问 海鲜 远古 抽奖 抗衡 中毒 中奖
    高原 哥哥 补丁 海岛 天文 谢幕 海关 伦理 加油站 许可 精华 海洋 雷雨 登月 太阳 孙女 诚信
    加大力度 网络安全 福利 范畴 重镇 法宝 锂电池 道路交通 两国 三国 四国 胡萝卜 麦克风 吉他 英里
    段落 高达
    """.split()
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
    if right.text[0] not in _SOUNDS or not _SOUNDS.issuperset(left.text + right.text):
        return False
    if any(len(w.text) == 1 and w.tag in ("v", "p", "d", "f", "a", "j") for w in (left, right)):
        return False
    # Two well-known names side by side stay two.
    return not all(len(word.text) > 1 and _listed_tag(word.text) for word in (left, right))


def is_name(word: Word) -> bool:
    text, tag = word.text, word.tag
    if len(text) < 2 or tag not in _MAYBE_NAMES or text in _NOT_NAMES:
        return False
    foreign = 2 * sum(char in _SOUNDS for char in text) > len(text)
    if tag in (*_PERSON_TAGS, _UNLISTED):  # the dictionary files many plain words under these
        return foreign or (text[0] in _SURNAMES and len(text) < 4)
    # For a word outside its dictionary, the tagger only guesses.
    return foreign or text[-1] in "省市县区镇乡村州" or _listed_tag(text) is not None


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
    if all(char in _PLACES | {"中", "日", "法"} and char in source for char in text):
        return True  # 中美
    if len(text) > 3 and any(
        _joins(text[:cut], text[cut:], source) for cut in range(1, len(text) - 1)
    ):
        return True  # 美国政府
    return re.search(r"\w{0,4}".join(map(re.escape, text)), source) is not None  # 北大


def _joins(place: str, rest: str, source: str) -> bool:
    return place in source and (rest in source or _is_plain(rest))


def _is_whole(name: str, source: str) -> bool:
    return re.search(f"{re.escape(name)}(?![{''.join(_SOUNDS)}])", source) is not None


def _is_plain(rest: str) -> bool:
    return _listed_tag(rest) in ("v", "p", "d", "c", "a", "n", "vn")


@lru_cache(maxsize=1 << 14)
def _listed_tag(text: str) -> str | None:
    return next(iter_words(text)).tag if text and is_listed(text) else None
