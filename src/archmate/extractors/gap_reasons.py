"""The Chinese for why something is not resolved. Reasons are stored in English, and found here by their wording."""

import re
from functools import cache

from archmate.phrase import Phrase

_CHINESE = {
    # Routes
    "its path depends on {}": "其路径取决于 {}",
    "its prefix depends on {}": "其前缀取决于 {}",
    "its method depends on {}": "其请求方法取决于 {}",
    "its URL patterns depend on {}": "其 URL 规则取决于 {}",
    "the path of an action depends on {}": "某个 action 的路径取决于 {}",
    "a computed value": "运行时算出的值",
    "an item of a list that cannot be read": "无法读取的列表中的一项",
    "a key of a table that cannot be read": "无法读取的映射中的一个键",
    "its router is not mounted anywhere that can be followed": "找不到其路由器的挂载位置",
    "an object of unknown type may add it under another prefix": "类型未知的对象可能把它注册在别的前缀下",
    "a router is handed to {}, which cannot be followed": "路由器被传给了无法追踪的 {}",
    "it looks like a route, but no router that is read takes it": "看起来是路由，但不属于任何已读取的路由器",
    "routes that are declared with {} are not read": "未读取用 {} 声明的路由",
    "the routes that Spring Data REST gives to repositories are not read": "未读取 Spring Data REST 生成的路由",
    "the source of {} is in the repository, and routes that are declared with such a copy are not read": (
        "仓库中带有 {} 的源码副本，未读取用该副本声明的路由"
    ),
    "the code here is too complex to follow to its end": "此处代码过于复杂，未能追踪到底",
    "there are more than {} routes under one router": "一个路由器下的路由超过 {} 条",
    "there are more than {} URL patterns": "URL 规则超过 {} 条",
    "it is added through the HTTP adapter": "它是通过 HTTP 适配器添加的",
    "its controller is declared inside a function": "其控制器声明在函数内部",
    "its base class is made by a function, and may add routes": "其基类由函数生成，可能另有路由",
    "its sub-resource cannot be followed": "无法追踪其子资源",
    "its mappings are on {}, which is not in the repository": "其映射声明在 {} 上，而它不在仓库中",
    "the actions of {} cannot be seen": "看不到 {} 的各个 action",
    "its ROOT_URLCONF names no module that can be found": "找不到 ROOT_URLCONF 指向的模块",
    "it includes {}, which cannot be found": "找不到它包含的 {}",
    "the OpenAPI file cannot be read: {}": "无法读取 OpenAPI 文件：{}",
    # Code
    "(a module loaded by name).{}": "（按名称加载的模块）.{}",
    # Requests and messages
    "its URL is computed": "其 URL 是运行时算出的",
    "{}matches no endpoint of {}": "{}与 {} 的任何接口都不匹配",
    "{}matches several endpoints": "{}与多个接口匹配",
    "{}matches no endpoint, and its host is not known": "{}与任何接口都不匹配，且主机未知",
    "no service is known to provide {}": "找不到提供 {} 的服务",
    "its topic is computed": "其主题是运行时算出的",
    # Deployment
    "a route whose target is not known": "目标未知的路由",
    "a template, which is not rendered": "模板，未渲染",
    "not valid YAML": "不是有效的 YAML",
    "what Terraform deploys is not read": "未读取 Terraform 部署的内容",
    "what this service extends is not read": "未读取此服务继承的配置",
    "the routes in Traefik's labels are not read": "未读取 Traefik 标签中的路由",
    "the routes of this {} are not read": "未读取此 {} 的路由",
    "the routes of {} are not read": "未读取 {} 的路由",
    "the settings that its config server gives it are not in the repository": "配置中心提供给它的配置不在仓库中",
    "the address of its database is not in the repository": "其数据库地址不在仓库中",
}


def phrased(reason: str) -> str:
    """A `Phrase`, unless the reason is only a name or has no Chinese."""
    for pattern, template in _templates():
        if found := pattern.fullmatch(reason):
            return template.fill(*map(phrased, found.groups()))
    return reason


@cache
def _templates() -> list[tuple[re.Pattern[str], Phrase]]:
    return [
        (re.compile("(.*)".join(map(re.escape, english.split("{}"))), re.DOTALL), Phrase(english, chinese))
        for english, chinese in _CHINESE.items()
    ]
