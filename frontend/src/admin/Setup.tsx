export { default } from "./SignIn";
