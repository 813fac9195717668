// Everything that the page says, in both languages.

export const WORDS = {
  en: {
    otherLanguage: "中文",
    tagline: "Headlines, summaries and keywords that show their sources",
    source: "Source text",
    paste: "Paste Chinese or English text, or drop a file: text, PDF, DOCX, HTML or a table.",
    hint: "Point at a piece of the output to see its place in the source. Click a keyword to steer.",
    run: "Summarise",
    open: "Open a file",
    example: "Example",
    rows: "Row of the file",
    more: "Only the first rows are shown",
    key: "API key",
    headline: "Headline",
    summarize: "Summary",
    keywords: "Keywords",
    steer: "Steer",
    phrase: "A keyword, or your own phrase",
    focus: "Focus",
    require: "Require",
    avoid: "Avoid",
    remove: "Remove",
    colon: ": ",
    unmet: "Left out",
    condensed: "The model read part of the source.",
    cut: "Cut short by the length limit.",
    fallback: "The source's own wording.",
    nothing: "Nothing found.",
    empty: "Paste some text first.",
    inSource: "In the source",
    unreachable: "The service does not answer.",
    401: "This service needs its API key.",
    413: "That is over this service's size limit.",
    429: "The service is busy. Try again shortly.",
    sample:
      "The town of Aldermoor will reopen its Victorian swimming baths in June after a " +
      "restoration that cost £4.2 million, the council said on Monday.\n\n" +
      "The baths closed in 2019, when part of the glass roof fell into the main pool. Engineers " +
      "have since rebuilt the roof and replaced the gas boilers with heat pumps, which should cut " +
      "energy bills by 40%.\n\n" +
      "Children under 12 will swim free for the first year. Local schools have booked swimming " +
      "lessons for 900 pupils, who now travel 15 miles to the nearest pool.\n\n" +
      "Some residents fear that parking will be scarce. The council promised a new bus route " +
      "from the railway station.",
  },
  zh: {
    otherLanguage: "English",
    tagline: "标题、摘要和关键词，处处可查出处",
    source: "原文",
    paste: "粘贴中文或英文，或拖入文件：文本、PDF、DOCX、HTML 或表格。",
    hint: "指向结果中的任一片段，即可看到它在原文中的位置。点击关键词可调整结果。",
    run: "生成",
    open: "打开文件",
    example: "示例",
    rows: "文件中的行",
    more: "只显示前面的行",
    key: "API 密钥",
    headline: "标题",
    summarize: "摘要",
    keywords: "关键词",
    steer: "调整",
    phrase: "关键词，或自己输入的词语",
    focus: "侧重",
    require: "必含",
    avoid: "避开",
    remove: "移除",
    colon: "：",
    unmet: "未能包含",
    condensed: "模型只读了部分原文。",
    cut: "因长度限制而截断。",
    fallback: "采用了原文的措辞。",
    nothing: "没有结果。",
    empty: "请先粘贴文本。",
    inSource: "原文",
    unreachable: "服务没有响应。",
    401: "此服务需要 API 密钥。",
    413: "内容超过了此服务的大小限制。",
    429: "服务繁忙，请稍后再试。",
    sample:
      "记者从青川市文旅局获悉，青川市图书馆新馆将于6月1日正式开放，馆藏图书120万册。\n\n" +
      "新馆位于滨江公园东侧，总投资3.5亿元，设有阅览座位2000个。屋顶安装了光伏板，" +
      "每年可节约用电三成。\n\n" +
      "新馆一层设有儿童阅览区和24小时自助书房，市民凭身份证即可免费借书。\n\n" +
      "针对市民担心的停车问题，交通部门将开通两条公交专线。",
  },
};
