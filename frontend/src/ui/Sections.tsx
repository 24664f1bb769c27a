import { NavLink } from "react-router";

/** Links between the parts of one screen. */
export function Sections({ links }: { links: [to: string, label: string][] }) {
  return (
    <nav className="sections">
      {links.map(([to, label]) => (
        <NavLink key={to} to={to} end>
          {label}
        </NavLink>
      ))}
    </nav>
  );
}
