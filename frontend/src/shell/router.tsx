import { createBrowserRouter, Navigate } from "react-router";
import { routes as admin } from "../admin/routes";
import { routes as manage } from "../manage/routes";
import { Loading } from "../ui/Loading";
import { Crashed, NotFound } from "./DeadEnds";
import { SessionGate } from "./SessionGate";
import { Shell } from "./Shell";

/** A screen is a route here, loaded when it is first opened, and a link in Shell. */
export function createRouter() {
  return createBrowserRouter([
    {
      element: (
        <SessionGate>
          <Shell />
        </SessionGate>
      ),
      HydrateFallback: Loading,
      ErrorBoundary: Crashed,
      children: [
        {
          ErrorBoundary: Crashed,
          children: [
            { path: "manage", children: manage },
            { path: "admin", children: admin },
            { path: "setup", element: <Navigate to="/" replace /> },
            { path: "*", Component: NotFound },
          ],
        },
      ],
    },
  ]);
}
