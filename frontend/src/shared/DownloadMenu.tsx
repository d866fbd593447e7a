import { Button, Menu } from "@mantine/core";
import { Download } from "lucide-react";

const FORMATS = { xlsx: "Excel", csv: "CSV", parquet: "Parquet" };

/** Offers a table in each format. `href` is a route that takes `format`. */
export function DownloadMenu({ href, size = "xs" }: { href: string; size?: "xs" | "sm" }) {
  return (
    <Menu position="bottom-end" shadow="md">
      <Menu.Target>
        <Button variant="default" size={size} flex="none" leftSection={<Download size={14} />}>
          Download
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {Object.entries(FORMATS).map(([format, name]) => (
          <Menu.Item
            key={format}
            component="a"
            download
            href={`${href}${href.includes("?") ? "&" : "?"}format=${format}`}
          >
            {name}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
