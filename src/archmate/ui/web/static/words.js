// The page's own words, in English and Chinese. Results and forms come translated from the server.

const WORDS = {
  newChat: ["New conversation", "新对话"],
  conversations: ["Conversations", "对话列表"],
  noConversations: ["Your conversations will be listed here.", "对话会显示在这里。"],
  export: ["Export as Markdown", "导出为 Markdown"],
  delete: ["Delete", "删除"],
  reallyDelete: ["Delete this conversation?", "删除这个对话？"],
  deleteNote: ["“{}” and the corrections made in it are removed for good.", "“{}”及其中的路由纠正将被永久删除。"],
  otherLanguage: ["中文", "English"],
  theme: ["Switch between light and dark", "切换浅色和深色"],
  close: ["Close", "关闭"],
  cancel: ["Cancel", "取消"],
  offline: [
    "The server does not answer. Is “archmate serve” still running?",
    "服务器没有响应。archmate serve 还在运行吗？",
  ],
  newLink: [
    "The server was restarted. Open the new link that it printed: your conversations are kept.",
    "服务器已重启。请打开它新输出的链接，之前的对话都还在。",
  ],

  welcome: ["Ask about your architecture", "问问你的系统架构"],
  promise: [
    "Layers, endpoints and verdicts are computed from the code. You see each action before it runs.",
    "分层、接口和检查结论都由代码计算得出。每个操作都先给你确认，再执行。",
  ],
  chooseRepository: ["Choose a repository", "选择仓库"],
  changeRepository: ["Change the repository", "切换仓库"],
  findRepository: ["Find a repository", "查找仓库"],
  url: ["Or a git URL, or a served folder", "或输入 git 地址、已开放的文件夹"],
  ref: ["Branch or tag", "分支或标签"],
  open: ["Open", "打开"],
  tryRequest: ["Try a request", "试着提个请求"],
  examples: [
    [
      "Introduce this system",
      "Draw the layers",
      "List the endpoints",
      "Show the domain model",
      "Check the layering rules, then check the REST API",
      "Where is authentication handled?",
    ],
    [
      "介绍一下这个系统",
      "画出分层架构图",
      "列出所有接口",
      "展示领域模型",
      "检查分层规范，然后检查 API 规范",
      "认证逻辑在哪里实现？",
    ],
  ],
  noModel: [
    "No model is set up, so nothing is sent to one. Written answers and drafts need a model: run “archmate doctor”.",
    "尚未配置模型，因此不会向模型发送任何内容。文字解说和草稿需要模型：请运行 archmate doctor。",
  ],

  request: ["Your request", "你的请求"],
  ask: ["Ask about the architecture…", "询问架构问题……"],
  askOrConfirm: ["Enter runs it, or ask something else", "回车执行，或换个问题"],
  send: ["Send", "发送"],
  stop: ["Stop", "停止"],
  run: ["Run", "执行"],
  runPlan: ["Run {} steps", "执行 {} 个步骤"],
  plan: ["A plan of {} steps", "共 {} 步的计划"],
  instead: ["Instead:", "改为："],
  closest: ["Did you mean:", "你是想："],
  canDo: ["I work on a repository's architecture. I can:", "我只处理代码仓库的架构问题。我可以："],
  otherAction: ["Another action…", "其他操作……"],
  choose: ["Choose", "选择"],
  whichRepository: ["Which repository is this about?", "要针对哪个仓库？"],
  addStep: ["Add a step", "添加步骤"],
  nextStep: ["What should it do next?", "接下来做什么？"],
  add: ["Add", "添加"],
  dropStep: ["Drop step {}", "删除第 {} 步"],
  passedOver: ["These words played no part: {}", "以下词语未被采用：{}"],
  inquiryNote: [
    "The model may call Archmate's functions up to six times. You see each call, and what is sent.",
    "模型最多可调用六次 Archmate 的功能。每次调用和发送的内容都会显示。",
  ],
  willRemember: ["Once you run it, this choice is remembered.", "执行后会记住这次选择。"],
  usesDraft: ["Uses the last draft.", "使用上一份草稿。"],
  rewritten: ["Asked as: {}", "改写为：{}"],
  moreOptions: ["More options", "更多选项"],
  any: ["(default)", "（默认）"],
  upload: ["Upload a file…", "上传文件……"],
  tooLarge: ["{} is larger than the limit of 4 MB.", "{} 超过了 4 MB 的上限。"],
  notText: [
    "{} is not UTF-8 text. Save it as UTF-8, or paste its text.",
    "{} 不是 UTF-8 文本。请另存为 UTF-8，或直接粘贴内容。",
  ],

  opening: ["Opening the repository", "正在打开仓库"],
  proposing: ["Working out what you mean", "正在理解你的请求"],
  running: ["Working", "正在处理"],
  reasoning: ["The model's reasoning", "模型的思考过程"],
  stopped: ["Stopped.", "已停止。"],
  interrupted: [
    "Interrupted: the server ended while this ran. What was finished is kept.",
    "已中断：执行期间服务器退出了。已完成的内容都已保留。",
  ],
  "retry:all": ["Ask again", "重新提问"],
  "retry:rest": ["Retry the rest", "重试未完成的部分"],
  chooseAction: ["Choose an action…", "选择一个操作……"],

  sent: ["Sent to {}", "已发送给 {}"],
  characters: ["{} characters", "{} 个字符"],
  redacted: ["redacted: {}", "已脱敏：{}"],
  copy: ["Copy", "复制"],
  copied: ["Copied", "已复制"],
  save: ["Download", "下载"],
  filterFindings: ["Filter by file, rule or text", "按文件、规则或内容筛选"],
  filterRows: ["Filter", "筛选"],
  matching: ["{} of {}", "{} / {}"],
  showMore: ["Show more ({} left)", "显示更多（还有 {} 条）"],
  error: ["Errors", "错误"],
  warning: ["Warnings", "警告"],
  dim: ["Notes", "提示"],
  zoomIn: ["Zoom in", "放大"],
  zoomOut: ["Zoom out", "缩小"],
  fit: ["Fit", "适应窗口"],
  diagram: ["Diagram. Plus and minus zoom, and the arrow keys move it.", "架构图。加号和减号缩放，方向键移动。"],
  clickArrow: ["Click a box to open it, or an arrow for the lines behind it. ", "点击方框可展开，点击箭头查看背后的代码。"],
  dragAndZoom: ["Drag to move; pinch or Ctrl+scroll to zoom.", "拖动可平移，双指或 Ctrl 加滚轮可缩放。"],
  whichFile: ["Several files have this name:", "有多个同名文件："],
  filesOfFolder: ["The files of this package:", "此包中的文件："],
  noSuchLine: ["The file has no line {} now.", "该文件现在没有第 {} 行。"],

  explore: ["Explore", "浏览"],
  explorer: ["Explorer", "架构浏览器"],
  picture: ["See it as a picture", "查看图示"],
  rules: ["Rules", "规则"],
  editor: ["Rules editor", "规则编辑器"],
  edit: ["Open in the editor", "在编辑器中打开"],
  replaceEdits: ["Replace the rules that you typed in the editor?", "要替换你在编辑器中输入的规则吗？"],
  check: ["Check {}", "检查 {}"],
  noProblems: ["No problems in the rules.", "规则没有问题。"],
  editorHint: [
    "The result of the check appears here (Ctrl+Enter). Nothing is written to the repository: download the rules and keep them at its root.",
    "检查结果会显示在这里（Ctrl+回车）。编辑器不会写入仓库：请下载规则，并放到仓库根目录。",
  ],
  startOver: ["Start over", "重新开始"],
  reallyStartOver: ["Throw away the rules that you typed, and start over?", "要丢弃你输入的规则并重新开始吗？"],
  fitting: ["Working out rules that fit the code…", "正在生成适合此代码的规则……"],
  outdated: ["The rules have changed since this result. Check again (Ctrl+Enter).", "规则已修改，此结果已过时。请重新检查（Ctrl+回车）。"],
};

export let lang =
  localStorage.getItem("lang") ?? sessionStorage.getItem("lang") ?? (navigator.language.startsWith("zh") ? "zh" : "en");

export function speak(chosen) {
  lang = chosen;
  sessionStorage.setItem("lang", chosen);
}

export function say(key, ...values) {
  const words = WORDS[key]?.[lang === "zh" ? 1 : 0];
  return values.length ? words.replaceAll("{}", () => values.shift().toLocaleString(lang)) : words;
}
