import { NavLink, Outlet } from "react-router";
import "./manage.css";

/** A list of screens beside the one that is open. */
export function SideNav({ label, links }: { label: string; links: [to: string, text: string][] }) {
  return (
    <div className="sided">
      <nav className="side-nav" aria-label={label}>
        {links.map(([to, text]) => (
          <NavLink key={to} to={to}>
            {text}
          </NavLink>
        ))}
      </nav>
      <Outlet />
    </div>
  );
}
