import { render } from "preact";

import { App } from "./ui/App";
import { keepFocus } from "./ui/focus";
import { restoreTheme } from "./ui/theme";
import { followAddress } from "./workspace/open";
import { keepScene } from "./workspace/scene";

restoreTheme();
render(<App />, document.body);
keepFocus();
keepScene();
addEventListener("hashchange", () => void followAddress());
void followAddress();
