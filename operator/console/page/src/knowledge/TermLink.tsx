import { usePath } from "../api";
import { Link } from "../ui";
import type { Name } from "./api";

export const termSearch = ({ id, kind }: Omit<Name, "label">) =>
  new URLSearchParams({ ...(kind && { tab: kind }), term: id });

export function TermLink({ term }: { term: Name }) {
  const path = usePath();
  return term.kind ? <Link href={path(`knowledge?${termSearch(term)}`)}>{term.label}</Link> : term.label;
}
