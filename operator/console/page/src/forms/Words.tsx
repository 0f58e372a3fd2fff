import { Prose } from "../ui";

export const Words = ({ text }: { text: string }) => <Prose>{text}</Prose>;
