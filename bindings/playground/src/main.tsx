import { render } from "preact";

import { App } from "./ui/App";
import { followAddress } from "./workspace/open";

render(<App />, document.body);
addEventListener("hashchange", () => void followAddress());
void followAddress();
