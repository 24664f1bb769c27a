// An audit action reads SUBJECT.VERB. These are the words for both halves.
import { type Chinese, defineTexts } from "../i18n";

const en = {
  commands: "Command",
  tasks: "Task",
  variables: "Variable",
  pools: "Pool",
  calendars: "Calendar",
  connections: "Connection",
  channels: "Channel",
  settings: "Settings",
  user: "User",
  token: "Token",
  auth: "Account",
  run: "Run",
  task: "Task",
  alarm: "Alarm",
  dispatch: "Dispatch",
  agent: "Agent",
  created: "added",
  changed: "changed",
  deleted: "deleted",
  create: "added",
  change: "changed",
  delete: "deleted",
  revoke: "revoked",
  join: "joined",
  drain: "draining changed",
  test: "tested",
  setup: "set up",
  login: "signed in",
  login_failed: "failed to sign in",
  logout: "signed out",
  password: "given a new password",
  acknowledge: "acknowledged",
  start: "started",
  stop: "stopped",
  resume: "resumed",
  rollback: "rolled back",
  hold: "held",
  release: "released",
  skip: "skipped",
  force: "forced",
  rerun: "rerun",
  pause: "paused",
  unpause: "carried on",
  phrase: "{subject} {verb}",
};

const zh: Chinese<typeof en> = {
  commands: "集合命令",
  tasks: "任务",
  variables: "变量",
  pools: "资源池",
  calendars: "日历",
  connections: "连接",
  channels: "通知渠道",
  settings: "系统参数",
  user: "用户",
  token: "令牌",
  auth: "账号",
  run: "运行",
  task: "任务",
  alarm: "告警",
  dispatch: "调度",
  agent: "代理",
  created: "新增",
  changed: "修改",
  deleted: "删除",
  create: "新增",
  change: "修改",
  delete: "删除",
  revoke: "吊销",
  join: "加入",
  drain: "排空状态变更",
  test: "测试",
  setup: "初始化",
  login: "登录",
  login_failed: "登录失败",
  logout: "退出登录",
  password: "修改密码",
  acknowledge: "确认",
  start: "启动",
  stop: "停止",
  resume: "续跑",
  rollback: "回滚",
  hold: "挂起",
  release: "释放",
  skip: "跳过",
  force: "强制成功",
  rerun: "重跑",
  pause: "暂停",
  unpause: "恢复",
  phrase: "{subject}：{verb}",
};

const useTexts = defineTexts("audit", en, zh);

const isKnown = (word: string): word is keyof typeof en => Object.hasOwn(en, word);

/** Gives a function that names an action. One without words is shown as it is. */
export function useActionName() {
  const t = useTexts();
  return (action: string) => {
    const [subject = "", verb = ""] = action.split(".");
    return isKnown(subject) && isKnown(verb) ? t("phrase", { subject: t(subject), verb: t(verb) }) : action;
  };
}
