import { useParams } from "react-router";
import { api, type Schemas } from "@/api/client";

export type Model = Schemas["ModelReply"];
export type Topic = Model["troubles"][number];

/** A monitor or a training run may add to what is shown at any time. */
export const LIVE = { refetchInterval: 5000 };

export const TOPICS: Record<Topic, string> = {
  units: "Flagged units",
  drift: "Inputs have drifted",
  detection: "Detection has fallen",
  false_alarms: "False alarms have risen",
};

/** The model that the address names. */
export const useModelPath = () => ({ id: Number(useParams().id) });

export const useModel = () => api.useQuery("get", "/api/models/{id}", { params: { path: useModelPath() } }, LIVE);
