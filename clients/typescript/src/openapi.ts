// Generated from the emulator's OpenAPI document by `npm run generate`.

export interface paths {
    "/v1/health": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get health */
        get: operations["getHealth"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/ingress/{provider_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Receive callback */
        post: operations["receiveCallback"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/connector/{connector_id}/webhook.rsb": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /**
         * Put message
         * @description A CData Arc Webhook connector's endpoint. It takes the connector's format.
         */
        put: operations["putMessage"];
        /**
         * Post message
         * @description A CData Arc Webhook connector's endpoint. It takes the connector's format.
         */
        post: operations["postMessage"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/connector/{workspace}/{connector_id}/webhook.rsb": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /**
         * Put message in workspace
         * @description A CData Arc Webhook connector's endpoint. It takes the connector's format.
         */
        put: operations["putMessageInWorkspace"];
        /**
         * Post message in workspace
         * @description A CData Arc Webhook connector's endpoint. It takes the connector's format.
         */
        post: operations["postMessageInWorkspace"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/admin/user_connections": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List connections */
        get: operations["listConnections"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/user_connections": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List connections unscoped */
        get: operations["listConnectionsUnscoped"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/admin/user_connections/{connection_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Delete connection */
        delete: operations["deleteConnection"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/user_connections/{connection_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Delete connection unscoped */
        delete: operations["deleteConnectionUnscoped"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/connections": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Trace connections */
        get: operations["traceConnections"];
        /**
         * Set account status
         * @description Gives an account a status, and connects it if need be. No event is published.
         */
        put: operations["setAccountStatus"];
        /** Connect */
        post: operations["connect"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/connections/{connection_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Trace connection */
        get: operations["traceConnection"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/connections/{connection_id}/expire": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Expire */
        post: operations["expire"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/connections/{connection_id}/gmail/messages": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Receive mail */
        post: operations["receiveMail"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/connections/{connection_id}/gmail/messages/{message_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Delete mail */
        delete: operations["deleteMail"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/connections/{connection_id}/gmail/eml": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Receive eml
         * @description The body is an .eml file.
         */
        post: operations["receiveEml"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/auth/authorize": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Authorize */
        post: operations["authorize"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/auth/authorize": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Authorize unscoped */
        post: operations["authorizeUnscoped"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/auth/status": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get status */
        get: operations["getStatus"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/auth/status": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get status unscoped */
        get: operations["getStatusUnscoped"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/authorizations": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List authorizations */
        get: operations["listAuthorizations"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/authorizations/{authorization_id}/approve": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Approve */
        post: operations["approve"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/authorizations/{authorization_id}/deny": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Deny */
        post: operations["deny"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/events/search": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Find events */
        get: operations["findEvents"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/webhooks/{webhook_id}/backlog": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Count backlog */
        get: operations["countBacklog"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/webhooks/{webhook_id}/replay_since_creation": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Replay since creation
         * @description Arcade's replay goes by time, which cannot tell earlier events under a frozen clock.
         */
        post: operations["replaySinceCreation"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/webhooks/{webhook_id}/retired_secrets": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List retired secrets
         * @description The secrets from before a rotation that still sign.
         */
        get: operations["listRetiredSecrets"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/schedules/{schedule_id}/late_fires": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List late fires */
        get: operations["listLateFires"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/triggers": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Trace triggers */
        get: operations["traceTriggers"];
        put?: never;
        /**
         * Connect user with trigger
         * @description Connects a new user and gives it a trigger. If the trigger is refused, neither is made.
         */
        post: operations["connectUserWithTrigger"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/project_keys": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List project keys
         * @description The keys that `POST /projects` made. A caller outside the first project gets only its own.
         */
        get: operations["listProjectKeys"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/events": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List events */
        get: operations["listEvents"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/events/{event_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get event */
        get: operations["getEvent"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/events": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Trace events */
        get: operations["traceEvents"];
        put?: never;
        /** Emit */
        post: operations["emit"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/events/{event_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Trace event */
        get: operations["traceEvent"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/organization_events": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List organization events */
        get: operations["listOrganizationEvents"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/clock/follower": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /**
         * Set follower
         * @description The URL is told the time before each delivery and each alarm, and after each advance.
         */
        put: operations["setFollower"];
        post?: never;
        /** Remove follower */
        delete: operations["removeFollower"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/clock/alarms": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Set alarm
         * @description The URL gets a POST at that time, and an advance waits for its answer.
         */
        post: operations["setAlarm"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/webhooks/{webhook_id}/follower_faults": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Add follower fault
         * @description Queues a fault that the follower carries out, as the harness does for a fault at a step.
         */
        post: operations["addFollowerFault"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/webhooks/{webhook_id}/faults": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List webhook faults */
        get: operations["listWebhookFaults"];
        put?: never;
        /** Add webhook fault */
        post: operations["addWebhookFault"];
        /** Clear webhook faults */
        delete: operations["clearWebhookFaults"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/schedules/{schedule_id}/faults": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List schedule faults */
        get: operations["listScheduleFaults"];
        put?: never;
        /** Add schedule fault */
        post: operations["addScheduleFault"];
        /** Clear schedule faults */
        delete: operations["clearScheduleFaults"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/triggers/{trigger_id}/faults": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List trigger faults */
        get: operations["listTriggerFaults"];
        put?: never;
        /** Add trigger fault */
        post: operations["addTriggerFault"];
        /** Clear trigger faults */
        delete: operations["clearTriggerFaults"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/tools/{tool_name}/faults": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List tool faults */
        get: operations["listToolFaults"];
        put?: never;
        /** Add tool fault */
        post: operations["addToolFault"];
        /** Clear tool faults */
        delete: operations["clearToolFaults"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/auth_providers/{provider_id}/ingress": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get ingress */
        get: operations["getIngress"];
        /** Put ingress */
        put: operations["putIngress"];
        post?: never;
        /** Delete ingress */
        delete: operations["deleteIngress"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/auth_providers/{provider_id}/unaccepted": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List unaccepted callbacks
         * @description The latest callbacks that were refused or dropped, since the server started.
         */
        get: operations["listUnacceptedCallbacks"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/admin/auth_providers": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List providers */
        get: operations["listProviders"];
        put?: never;
        /** Create provider */
        post: operations["createProvider"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/auth_providers": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List providers unscoped */
        get: operations["listProvidersUnscoped"];
        put?: never;
        /** Create provider unscoped */
        post: operations["createProviderUnscoped"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/admin/auth_providers/{provider_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read provider */
        get: operations["readProvider"];
        put?: never;
        post?: never;
        /** Delete provider */
        delete: operations["deleteProvider"];
        options?: never;
        head?: never;
        /** Change provider */
        patch: operations["changeProvider"];
        trace?: never;
    };
    "/v1/admin/auth_providers/{provider_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read provider unscoped */
        get: operations["readProviderUnscoped"];
        put?: never;
        post?: never;
        /** Delete provider unscoped */
        delete: operations["deleteProviderUnscoped"];
        options?: never;
        head?: never;
        /** Change provider unscoped */
        patch: operations["changeProviderUnscoped"];
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/schedules": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List schedules */
        get: operations["listSchedules"];
        put?: never;
        /** Create schedule */
        post: operations["createSchedule"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/schedules/{schedule_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get schedule */
        get: operations["getSchedule"];
        put?: never;
        post?: never;
        /** Delete schedule */
        delete: operations["deleteSchedule"];
        options?: never;
        head?: never;
        /** Change schedule */
        patch: operations["changeSchedule"];
        trace?: never;
    };
    "/_emulator/app": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get app
         * @description The commands that were started for this world. Only the server's own world has any.
         */
        get: operations["getApp"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/app/restart": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Restart app
         * @description Kills the app's processes and starts them again. Its services keep running.
         */
        post: operations["restartApp"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/tools/execute": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Execute tool
         * @description A tool's own failure comes inside the 200. No real tool runs.
         */
        post: operations["executeTool"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/tools/execute": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Execute tool unscoped
         * @description A tool's own failure comes inside the 200. No real tool runs.
         */
        post: operations["executeToolUnscoped"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/tools/authorize": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Authorize tool */
        post: operations["authorizeTool"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/tools/authorize": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Authorize tool unscoped */
        post: operations["authorizeToolUnscoped"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/tools": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List tools */
        get: operations["listTools"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/tools": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List tools unscoped */
        get: operations["listToolsUnscoped"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/tools/{tool_name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get tool */
        get: operations["getTool"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/tools/{tool_name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get tool unscoped */
        get: operations["getToolUnscoped"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/formatted_tools": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List formatted tools */
        get: operations["listFormattedTools"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/formatted_tools": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List formatted tools unscoped */
        get: operations["listFormattedToolsUnscoped"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/formatted_tools/{tool_name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get formatted tool */
        get: operations["getFormattedTool"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/formatted_tools/{tool_name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get formatted tool unscoped */
        get: operations["getFormattedToolUnscoped"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/tools": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Trace tools */
        get: operations["traceTools"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/tools/{tool_name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Trace tool */
        get: operations["traceTool"];
        /**
         * Declare tool
         * @description Replaces an earlier stub of that name. The tool's calls and queued faults stay.
         */
        put: operations["declareTool"];
        post?: never;
        /** Delete tool */
        delete: operations["deleteTool"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/tool_calls": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List tool calls
         * @description A result of more than 64 KiB is left out, and `result_omitted` says so.
         */
        get: operations["listToolCalls"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/tool_calls/unaccepted": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List unaccepted calls
         * @description The latest requests whose body was refused, so that they became no call.
         */
        get: operations["listUnacceptedCalls"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/tool_calls/{call_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get tool call */
        get: operations["getToolCall"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/trigger_types": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List trigger types */
        get: operations["listTriggerTypes"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/trigger_types": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Declare trigger type */
        post: operations["declareTriggerType"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/triggers": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List triggers */
        get: operations["listTriggers"];
        put?: never;
        /** Create trigger */
        post: operations["createTrigger"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/triggers/{trigger_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get trigger */
        get: operations["getTrigger"];
        put?: never;
        post?: never;
        /** Delete trigger */
        delete: operations["deleteTrigger"];
        options?: never;
        head?: never;
        /** Change trigger */
        patch: operations["changeTrigger"];
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/triggers/{trigger_id}/events": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List trigger events */
        get: operations["listTriggerEvents"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/triggers/{trigger_id}/events/{event_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get trigger event */
        get: operations["getTriggerEvent"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/triggers/{trigger_id}/observations": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Observe */
        post: operations["observe"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/triggers/{trigger_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Trace trigger */
        get: operations["traceTrigger"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/triggers/{trigger_id}/unaccepted": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List mails left out
         * @description The latest mails that a poll found, and that the trigger's filters left out.
         */
        get: operations["listMailsLeftOut"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/webhooks": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List webhooks */
        get: operations["listWebhooks"];
        put?: never;
        /** Create webhook */
        post: operations["createWebhook"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/webhooks/{webhook_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get webhook */
        get: operations["getWebhook"];
        put?: never;
        post?: never;
        /** Delete webhook */
        delete: operations["deleteWebhook"];
        options?: never;
        head?: never;
        /** Change webhook */
        patch: operations["changeWebhook"];
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/webhooks/{webhook_id}/rotate_secret": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Rotate secret */
        post: operations["rotateSecret"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/webhooks/{webhook_id}/recover_deliveries": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Recover deliveries */
        post: operations["recoverDeliveries"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/webhooks/{webhook_id}/replay_missing": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Replay missing */
        post: operations["replayMissing"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/webhooks/{webhook_id}/deliveries": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List deliveries */
        get: operations["listDeliveries"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/webhooks/{webhook_id}/deliveries/{delivery_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get delivery */
        get: operations["getDelivery"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/orgs/{org_id}/projects/{project_id}/webhooks/{webhook_id}/deliveries/{delivery_id}/retry": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Retry delivery */
        post: operations["retryDelivery"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/webhooks/{webhook_id}/secret": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get secret */
        get: operations["getSecret"];
        /** Set secret */
        put: operations["setSecret"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/webhooks/{webhook_id}/deliveries": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Trace deliveries */
        get: operations["traceDeliveries"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/webhooks/{webhook_id}/send_again": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Send again
         * @description Repeats an event's delivery that has succeeded, with the same `webhook-id`.
         */
        post: operations["sendAgain"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/orgs/{org_id}/projects/{project_id}/webhooks/{webhook_id}/deliveries/{delivery_id}/request": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Sign delivery
         * @description The delivery's request, newly signed, for sending by hand.
         */
        get: operations["signDelivery"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/clock": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get clock */
        get: operations["getClock"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        /**
         * Change clock
         * @description Freezes the clock where it stands, or lets it run from there, until the next reset.
         */
        patch: operations["changeClock"];
        trace?: never;
    };
    "/_emulator/clock/advance": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Advance */
        post: operations["advance"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/clock/drain": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Drain */
        post: operations["drain"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/clock/stop": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Stop advances
         * @description Ends every advance and drain where the clock stands. Their callers get 409.
         */
        post: operations["stopAdvances"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/reset": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Reset
         * @description Settings in the body hold until the next reset. A limit on `allowed_hosts` outlasts it.
         */
        post: operations["reset"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/worlds": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Create world */
        post: operations["createWorld"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/world": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get world */
        get: operations["getWorld"];
        put?: never;
        post?: never;
        /** End world */
        delete: operations["endWorld"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/projects": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Create project */
        post: operations["createProject"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/mounts": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Add mount */
        post: operations["addMount"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/cdata/connectors": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List connectors
         * @description Empty for any world but the server's own.
         */
        get: operations["listConnectors"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/cdata/connectors/{connector_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get connector */
        get: operations["getConnector"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/cdata/connectors/{connector_id}/sample": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get sample */
        get: operations["getSample"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/cdata/connectors/{connector_id}/messages": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List messages */
        get: operations["listMessages"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/cdata/connectors/{connector_id}/messages/{message_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get message */
        get: operations["getMessage"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/cdata/connectors/{connector_id}/messages/{message_id}/content": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get message content */
        get: operations["getMessageContent"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/cdata/connectors/{connector_id}/unaccepted": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List unaccepted requests
         * @description The latest requests that the endpoint refused, since the server started.
         */
        get: operations["listUnacceptedRequests"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/cdata/connectors/{connector_id}/messages/{message_id}/resend": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Resend message */
        post: operations["resendMessage"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/cdata/workspaces/{workspace}/connectors/{connector_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get connector in workspace */
        get: operations["getConnectorInWorkspace"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/cdata/workspaces/{workspace}/connectors/{connector_id}/sample": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get sample in workspace */
        get: operations["getSampleInWorkspace"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/cdata/workspaces/{workspace}/connectors/{connector_id}/messages": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List messages in workspace */
        get: operations["listMessagesInWorkspace"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/cdata/workspaces/{workspace}/connectors/{connector_id}/messages/{message_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get message in workspace */
        get: operations["getMessageInWorkspace"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/cdata/workspaces/{workspace}/connectors/{connector_id}/messages/{message_id}/content": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get message content in workspace */
        get: operations["getMessageContentInWorkspace"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/cdata/workspaces/{workspace}/connectors/{connector_id}/unaccepted": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List unaccepted requests in workspace
         * @description The latest requests that the endpoint refused, since the server started.
         */
        get: operations["listUnacceptedRequestsInWorkspace"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/_emulator/cdata/workspaces/{workspace}/connectors/{connector_id}/messages/{message_id}/resend": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Resend message in workspace */
        post: operations["resendMessageInWorkspace"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        /** Error */
        Error: {
            name: string;
            message: string;
        };
        /** Health */
        Health: {
            healthy: boolean;
        };
        /** AcceptedMessage */
        AcceptedMessage: {
            message_id: string;
        };
        /** ConnectionQuery */
        ConnectionQuery: {
            /** @default 25 */
            limit?: number;
            /** @default 0 */
            offset?: number;
            /** @default null */
            user_id?: string | null;
            /** @default null */
            provider_id?: string | null;
            /** @default null */
            "user[id]"?: string | null;
            /** @default null */
            "provider[id]"?: string | null;
        };
        /** Page[Connection] */
        Page_Connection_: {
            items: components["schemas"]["Connection"][];
            limit: number;
            offset: number;
            page_count: number;
            total_count: number;
        };
        /** Connection */
        Connection: {
            id: string;
            connection_id: string;
            /** @enum {unknown} */
            connection_status: "active" | "expired";
            provider_id: string;
            /** @enum {unknown} */
            provider_type: "oauth2";
            provider_description: string;
            provider_user_info: {
                [key: string]: string;
            };
            scopes: string[];
            user_id: string;
        };
        /** ConnectRequest */
        ConnectRequest: {
            user_id: string;
            provider_id: string;
            /** @default null */
            scopes?: string[] | null;
            /**
             * @default project
             * @enum {unknown}
             */
            binding?: "mcp" | "organization" | "project";
            /** @default null */
            token_lifetime?: (number | string) | null;
            /**
             * @default no_refresh_token
             * @enum {unknown}
             */
            expiry_reason?: "no_refresh_token" | "refresh_failed";
            /** @default true */
            wait?: boolean;
        };
        /** ConnectionTrace */
        ConnectionTrace: {
            id: string;
            connection_id: string;
            /** @enum {unknown} */
            connection_status: "active" | "expired";
            provider_id: string;
            /** @enum {unknown} */
            provider_type: "oauth2";
            provider_description: string;
            provider_user_info: {
                [key: string]: string;
            };
            scopes: string[];
            user_id: string;
            /** @enum {unknown} */
            binding: "mcp" | "organization" | "project";
            reason: ("no_refresh_token" | "refresh_failed") | null;
            expires_at: string | null;
            missing_scopes: string[];
        };
        /** AccountStatus */
        AccountStatus: {
            user_id: string;
            provider_id: string;
            /** @enum {unknown} */
            status: "active" | "expired";
        };
        /** Page[ConnectionTrace] */
        Page_ConnectionTrace_: {
            items: components["schemas"]["ConnectionTrace"][];
            limit: number;
            offset: number;
            page_count: number;
            total_count: number;
        };
        /** ExpireRequest */
        ExpireRequest: {
            /**
             * @default refresh_failed
             * @enum {unknown}
             */
            reason?: "no_refresh_token" | "refresh_failed";
            /** @default null */
            after?: (number | string) | null;
            /** @default true */
            wait?: boolean;
        };
        /** Mail */
        Mail: {
            /** @default sender@example.com */
            from?: string;
            /** @default null */
            to?: string[] | string | null;
            /** @default [] */
            cc?: string[] | string;
            /** @default [] */
            bcc?: string[] | string;
            /** @default  */
            subject?: string;
            /** @default  */
            body?: string;
            /** @default null */
            thread_id?: string | null;
        };
        /** ReceivedMail */
        ReceivedMail: {
            id: string;
        };
        /** NewAuthorization */
        NewAuthorization: {
            user_id: string;
            auth_requirement: components["schemas"]["AuthRequirement"];
            /** @default null */
            next_uri?: string | null;
        };
        /** AuthRequirement */
        AuthRequirement: {
            /** @default null */
            id?: string | null;
            /** @default null */
            provider_id?: string | null;
            /** @default null */
            provider_type?: "oauth2" | null;
            /** @default null */
            oauth2?: components["schemas"]["OAuthRequirement"] | null;
        };
        /** OAuthRequirement */
        OAuthRequirement: {
            /** @default null */
            scopes?: string[] | null;
        };
        /**
         * Authorization
         * @description An OAuth flow that an app has started.
         */
        Authorization: {
            id: string;
            /** @enum {unknown} */
            status: "completed" | "failed" | "pending";
            /** @default null */
            url?: string | null;
            user_id: string;
            /** @default  */
            provider_id?: string;
            scopes: string[];
            context: components["schemas"]["Context"];
        };
        /** Context */
        Context: {
            /** @default null */
            token?: string | null;
            /** @default null */
            user_info?: {
                [key: string]: string;
            } | null;
        };
        /** StatusQuery */
        StatusQuery: {
            id: string;
            /** @default 0 */
            wait?: number;
        };
        /** Paging */
        Paging: {
            /** @default 25 */
            limit?: number;
            /** @default 0 */
            offset?: number;
        };
        /** Page[Authorization] */
        Page_Authorization_: {
            items: components["schemas"]["Authorization"][];
            limit: number;
            offset: number;
            page_count: number;
            total_count: number;
        };
        /** Approval */
        Approval: {
            /** @default null */
            scopes?: string[] | null;
            /** @default true */
            wait?: boolean;
        };
        /**
         * Input
         * @description Something that a user wrote: a misspelt field is an error, never ignored.
         */
        Input: Record<string, unknown>;
        /** EventSearch */
        EventSearch: {
            /** @default 25 */
            limit?: number;
            /** @default 0 */
            offset?: number;
            /** @default null */
            type?: string | null;
            /** @default null */
            source_type?: ("connected_account" | "emulator" | "provider_ingress" | "schedule" | "trigger") | null;
            /** @default null */
            source_id?: string | null;
            /** @default  */
            text?: string;
            /** @default null */
            delivery_status?: ("canceled" | "dead" | "none" | "pending" | "succeeded") | null;
        };
        /** Page[EventTrace] */
        Page_EventTrace_: {
            items: components["schemas"]["EventTrace"][];
            limit: number;
            offset: number;
            page_count: number;
            total_count: number;
        };
        /** EventTrace */
        EventTrace: {
            id: string;
            type: string;
            /** Format: date-time */
            timestamp: string;
            data: Record<string, unknown>;
            source_type: string;
            source_id: string | null;
            deliveries: components["schemas"]["DeliveryTrace"][];
        };
        /**
         * DeliveryTrace
         * @description One event on its way to one subscription. Its `id` is the `webhook-id` of every attempt.
         */
        DeliveryTrace: {
            id: string;
            webhook_id: string;
            event_id: string;
            /** @enum {unknown} */
            status: "canceled" | "dead" | "pending" | "succeeded";
            /** Format: date-time */
            created_at: string;
            next_attempt_at: string | null;
            event_type: string;
            body: string;
            attempts: components["schemas"]["AttemptTrace"][];
            planned: string[];
        };
        /**
         * AttemptTrace
         * @description One try at a delivery, with what was sent and what came back.
         */
        AttemptTrace: {
            number: number;
            /** Format: date-time */
            attempted_at: string;
            status_code: number | null;
            error: string | null;
            duration_ms: number;
            response_body: string | null;
            sequence: number;
            fault: string | null;
            url: string;
            request: components["schemas"]["SentRequest"] | null;
            response_headers: [
                string,
                string
            ][];
            response_cut: boolean;
        };
        /** SentRequest */
        SentRequest: {
            url: string;
            headers: {
                [key: string]: string;
            };
            body: string;
        };
        /** BacklogQuery */
        BacklogQuery: {
            since: string;
        };
        /**
         * Backlog
         * @description What recovering and replaying would send.
         */
        Backlog: {
            dead_deliveries: number;
            missed_events: number;
            missed_before_creation: number;
        };
        /** Count */
        Count: {
            count: number;
        };
        /** Page[RetiredSecret] */
        Page_RetiredSecret_: {
            items: components["schemas"]["RetiredSecret"][];
            limit: number;
            offset: number;
            page_count: number;
            total_count: number;
        };
        /** RetiredSecret */
        RetiredSecret: {
            /** Format: date-time */
            valid_until: string;
        };
        /** Page[LateFire] */
        Page_LateFire_: {
            items: components["schemas"]["LateFire"][];
            limit: number;
            offset: number;
            page_count: number;
            total_count: number;
        };
        /**
         * LateFire
         * @description A fire that a `late` fault holds back.
         */
        LateFire: {
            /** Format: date-time */
            scheduled_at: string;
            /** Format: date-time */
            publish_at: string;
        };
        /** NewUserWithTrigger */
        NewUserWithTrigger: {
            type_slug: string;
            user_id: string;
            config?: Record<string, unknown>;
            /** @default true */
            wait?: boolean;
        };
        /** Trigger */
        Trigger: {
            id: string;
            type_slug: string;
            user_id: string;
            connection_id: string;
            config: Record<string, unknown>;
            enabled: boolean;
            /** @enum {unknown} */
            health: "healthy" | "unhealthy";
            health_reason: string | null;
            last_polled_at: string | null;
            /** Format: date-time */
            created_at: string;
            /** Format: date-time */
            updated_at: string;
        };
        /** Page[ProjectKey] */
        Page_ProjectKey_: {
            items: components["schemas"]["ProjectKey"][];
            limit: number;
            offset: number;
            page_count: number;
            total_count: number;
        };
        /** ProjectKey */
        ProjectKey: {
            org_id: string;
            project_id: string;
            api_key: string;
        };
        /** EventQuery */
        EventQuery: {
            /** @default 25 */
            limit?: number;
            /** @default 0 */
            offset?: number;
            /** @default null */
            type?: string | null;
            /** @default null */
            source_type?: ("connected_account" | "emulator" | "provider_ingress" | "schedule" | "trigger") | null;
            /** @default null */
            source_id?: string | null;
        };
        /** Page[Event] */
        Page_Event_: {
            items: components["schemas"]["Event"][];
            limit: number;
            offset: number;
            page_count: number;
            total_count: number;
        };
        /**
         * Event
         * @description Something that happened in a project, and that its subscriptions are sent.
         */
        Event: {
            id: string;
            type: string;
            /** Format: date-time */
            timestamp: string;
            data: Record<string, unknown>;
            source_type: string;
            source_id: string | null;
        };
        /** EventDetail */
        EventDetail: {
            id: string;
            type: string;
            /** Format: date-time */
            timestamp: string;
            data: Record<string, unknown>;
            source_type: string;
            source_id: string | null;
            deliveries: components["schemas"]["Delivery"][];
        };
        /** Delivery */
        Delivery: {
            id: string;
            webhook_id: string;
            event_id: string;
            /** @enum {unknown} */
            status: "canceled" | "dead" | "pending" | "succeeded";
            /** Format: date-time */
            created_at: string;
            next_attempt_at: string | null;
            attempts: components["schemas"]["Attempt"][];
        };
        /** Attempt */
        Attempt: {
            number: number;
            /** Format: date-time */
            attempted_at: string;
            status_code: number | null;
            error: string | null;
            duration_ms: number;
            response_body: string | null;
        };
        /** NewEvent */
        NewEvent: {
            type: string;
            data?: Record<string, unknown>;
            /** @default true */
            wait?: boolean;
        };
        /** Callback */
        Callback: {
            url: string;
        };
        /** NewAlarm */
        NewAlarm: {
            url: string;
            /** Format: date-time */
            at: string;
        };
        /**
         * ByFollower
         * @description The clock's follower passes the attempt on, and does something to the receiver meanwhile.
         */
        ByFollower: {
            /** @enum {unknown} */
            kind: "by_follower";
            name: string;
            key: string;
            /** @default null */
            times?: number | null;
            /** @default null */
            duration?: (number | string) | null;
        };
        /**
         * Fail
         * @description Answers with a status, without reaching the receiver.
         */
        Fail: {
            /** @enum {unknown} */
            kind: "fail";
            /** @default 503 */
            status?: number;
            /** @default null */
            times?: number | null;
            /** @default null */
            duration?: (number | string) | null;
        };
        /**
         * Refuse
         * @description Refuses the connection.
         */
        Refuse: {
            /** @enum {unknown} */
            kind: "refuse";
            /** @default null */
            times?: number | null;
            /** @default null */
            duration?: (number | string) | null;
        };
        /**
         * Timeout
         * @description Gets no answer. The wait passes on the virtual clock, so the retry comes that much later.
         */
        Timeout: {
            /** @enum {unknown} */
            kind: "timeout";
            /** @default null */
            times?: number | null;
            /** @default null */
            duration?: (number | string) | null;
        };
        /**
         * LoseResponse
         * @description The receiver handles the attempt, or the tool runs, but the answer is lost.
         */
        LoseResponse: {
            /** @enum {unknown} */
            kind: "lose_response";
            /** @default null */
            times?: number | null;
            /** @default null */
            duration?: (number | string) | null;
        };
        /**
         * Duplicate
         * @description Sends `copies` requests in all. Each is recorded; together they use up one attempt.
         */
        Duplicate: {
            /** @enum {unknown} */
            kind: "duplicate";
            /** @default 2 */
            copies?: number;
            /** @default false */
            at_once?: boolean;
            /** @default null */
            times?: number | null;
            /** @default null */
            duration?: (number | string) | null;
        };
        /**
         * Delay
         * @description Holds an attempt back, so that later events overtake it. It uses up no attempt.
         */
        Delay: {
            /** @enum {unknown} */
            kind: "delay";
            /** @description Seconds, or text such as 27h35m5s. */
            seconds: number | string;
            /** @default null */
            times?: number | null;
            /** @default null */
            duration?: (number | string) | null;
        };
        /**
         * Skew
         * @description Signs validly, with a timestamp that is ahead (positive) or behind (negative).
         */
        Skew: {
            /** @enum {unknown} */
            kind: "skew";
            seconds: number;
            /** @default null */
            times?: number | null;
            /** @default null */
            duration?: (number | string) | null;
        };
        /**
         * Tamper
         * @description The request stays well formed, so only a signature check can refuse it.
         */
        Tamper: {
            /** @enum {unknown} */
            kind: "tamper";
            /**
             * @default body
             * @enum {unknown}
             */
            part?: "body" | "signature";
            /** @default null */
            times?: number | null;
            /** @default null */
            duration?: (number | string) | null;
        };
        /** QueuedFault */
        QueuedFault: {
            fault: Record<string, unknown>;
            times_left: number | null;
            until: string | null;
        };
        /**
         * Late
         * @description Publishes a fire late. Its event keeps the scheduled time.
         */
        Late: {
            /** @enum {unknown} */
            kind: "late";
            /** @description Seconds, or text such as 27h35m5s. */
            seconds: number | string;
            /** @default null */
            times?: number | null;
            /** @default null */
            duration?: (number | string) | null;
        };
        /**
         * FailPoll
         * @description The poll fails. What it would have found waits for the next one.
         */
        FailPoll: {
            /** @enum {unknown} */
            kind: "fail_poll";
            /** @default null */
            times?: number | null;
            /** @default null */
            duration?: (number | string) | null;
        };
        /**
         * FailCall
         * @description The call of a tool gets an HTTP error, and the tool does not run.
         */
        FailCall: {
            /** @enum {unknown} */
            kind: "fail";
            /** @default 503 */
            status?: number;
            /** @default null */
            times?: number | null;
            /** @default null */
            duration?: (number | string) | null;
        };
        /**
         * ReturnError
         * @description The tool does nothing, and reports an error inside a 200.
         */
        ReturnError: {
            /** @enum {unknown} */
            kind: "return_error";
            error: string | components["schemas"]["ToolError"];
            /** @default null */
            times?: number | null;
            /** @default null */
            duration?: (number | string) | null;
        };
        /**
         * ToolError
         * @description A tool's own failure, which Arcade reports inside a 200. What is left out suits the kind.
         */
        ToolError: {
            /** @default null */
            kind?: ("CONTEXT_CHECK_FAILED" | "CONTEXT_DENIED" | "NETWORK_TRANSPORT_RUNTIME_TIMEOUT" | "NETWORK_TRANSPORT_RUNTIME_UNMAPPED" | "NETWORK_TRANSPORT_RUNTIME_UNREACHABLE" | "TOOLKIT_LOAD_FAILED" | "TOOL_DEFINITION_BAD_DEFINITION" | "TOOL_DEFINITION_BAD_INPUT_SCHEMA" | "TOOL_DEFINITION_BAD_OUTPUT_SCHEMA" | "TOOL_REQUIREMENTS_NOT_MET" | "TOOL_RUNTIME_BAD_INPUT_VALUE" | "TOOL_RUNTIME_BAD_OUTPUT_VALUE" | "TOOL_RUNTIME_CONTEXT_REQUIRED" | "TOOL_RUNTIME_FATAL" | "TOOL_RUNTIME_RETRY" | "UNKNOWN" | "UPSTREAM_RUNTIME_AUTH_ERROR" | "UPSTREAM_RUNTIME_BAD_REQUEST" | "UPSTREAM_RUNTIME_NOT_FOUND" | "UPSTREAM_RUNTIME_RATE_LIMIT" | "UPSTREAM_RUNTIME_SERVER_ERROR" | "UPSTREAM_RUNTIME_UNMAPPED" | "UPSTREAM_RUNTIME_VALIDATION_ERROR") | null;
            /** @default null */
            message?: string | null;
            /** @default null */
            can_retry?: boolean | null;
            /** @default null */
            retry_after_ms?: number | null;
            /** @default null */
            status_code?: number | null;
            /** @default null */
            developer_message?: string | null;
            /** @default null */
            additional_prompt_content?: string | null;
            /** @default null */
            extra?: Record<string, unknown> | null;
        };
        /** Page[QueuedFault] */
        Page_QueuedFault_: {
            items: components["schemas"]["QueuedFault"][];
            limit: number;
            offset: number;
            page_count: number;
            total_count: number;
        };
        /** Ingress */
        Ingress: {
            configured: boolean;
            eligible_types: components["schemas"]["EligibleType"][];
            /** @default null */
            callback_url?: string | null;
            /** @default null */
            type?: string | null;
            /** @default null */
            type_version?: string | null;
            /** @default null */
            connection_id?: string | null;
            /** @default null */
            external_scope_kind?: ("installation" | "organization" | "repository") | null;
            /** @default null */
            external_scope_id?: string | null;
            /** @default null */
            last_verified_at?: string | null;
            /** @default false */
            current_secret_verified?: boolean;
        };
        /** EligibleType */
        EligibleType: {
            type: string;
            /** @default 1 */
            type_version?: string;
        };
        /** IngressSettings */
        IngressSettings: {
            type: string;
            /**
             * @default 1
             * @enum {unknown}
             */
            type_version?: "1";
            /** @default null */
            connection_id?: string | null;
            /** @default null */
            signing_secret?: string | null;
            /** @default false */
            preserve_signing_secret?: boolean;
            /** @default null */
            external_scope_kind?: ("installation" | "organization" | "repository") | null;
        };
        /** Page[Unaccepted] */
        Page_Unaccepted_: {
            items: components["schemas"]["Unaccepted"][];
            limit: number;
            offset: number;
            page_count: number;
            total_count: number;
        };
        /**
         * Unaccepted
         * @description A request or a mail that became no event, no message of a connector, or no call of a tool.
         */
        Unaccepted: {
            /** Format: date-time */
            received_at: string;
            status_code: number;
            reason: string;
        };
        /** NewProvider */
        NewProvider: {
            /** @default null */
            id?: string | null;
            /** @default null */
            provider_id?: string | null;
            /** @default null */
            external_id?: string | null;
            /** @default  */
            description?: string;
            /**
             * @default oauth2
             * @enum {unknown}
             */
            type?: "oauth2";
            /**
             * @default active
             * @enum {unknown}
             */
            status?: "active" | "disabled" | "inactive";
            /** @default null */
            oauth2?: components["schemas"]["OAuthSettings"] | null;
        };
        /**
         * OAuthSettings
         * @description Kept and shown again. Only the literal words of `authorize_request.params.scope` act.
         */
        OAuthSettings: {
            /** @default null */
            client_id?: string | null;
            /** @default null */
            client_secret?: string | null;
            /** @default null */
            scope_delimiter?: (" " | ",") | null;
            /** @default null */
            pkce?: Record<string, unknown> | null;
            /** @default null */
            authorize_request?: Record<string, unknown> | null;
            /** @default null */
            token_request?: Record<string, unknown> | null;
            /** @default null */
            refresh_request?: Record<string, unknown> | null;
            /** @default null */
            token_introspection_request?: Record<string, unknown> | null;
            /** @default null */
            user_info_request?: Record<string, unknown> | null;
        };
        /** AuthProvider */
        AuthProvider: {
            id: string;
            binding: components["schemas"]["ProviderBinding"];
            provider_id: string;
            description: string;
            /** @enum {unknown} */
            type: "oauth2";
            /** @enum {unknown} */
            status: "active" | "disabled" | "inactive";
            oauth2: Record<string, unknown>;
            /** Format: date-time */
            created_at: string;
            /** Format: date-time */
            updated_at: string;
        };
        /** ProviderBinding */
        ProviderBinding: {
            id: string;
            /** @enum {unknown} */
            type: "project";
        };
        /** Page[AuthProvider] */
        Page_AuthProvider_: {
            items: components["schemas"]["AuthProvider"][];
            limit: number;
            offset: number;
            page_count: number;
            total_count: number;
        };
        /** ProviderChange */
        ProviderChange: {
            id?: string;
            provider_id?: string;
            description?: string;
            /** @enum {unknown} */
            type?: "oauth2";
            /** @enum {unknown} */
            status?: "active" | "disabled" | "inactive";
            oauth2?: components["schemas"]["OAuthSettings"];
        };
        /** NewSchedule */
        NewSchedule: {
            name: string;
            event_type: string;
            payload?: Record<string, unknown>;
            /** @default null */
            interval_seconds?: number | null;
            /** @default null */
            cron?: string | null;
            /** @default null */
            timezone?: string | null;
            /** @default null */
            run_at?: string | null;
        };
        /** Schedule */
        Schedule: {
            id: string;
            name: string;
            event_type: string;
            payload: Record<string, unknown>;
            interval_seconds: number | null;
            cron: string | null;
            timezone: string | null;
            run_at: string | null;
            enabled: boolean;
            next_fire_at: string | null;
            /** Format: date-time */
            created_at: string;
            /** Format: date-time */
            updated_at: string;
        };
        /** Page[Schedule] */
        Page_Schedule_: {
            items: components["schemas"]["Schedule"][];
            limit: number;
            offset: number;
            page_count: number;
            total_count: number;
        };
        /** ScheduleChange */
        ScheduleChange: {
            enabled?: boolean;
            name?: string;
            event_type?: string;
            payload?: Record<string, unknown>;
            interval_seconds?: number | null;
            cron?: string | null;
            timezone?: string | null;
            run_at?: string | null;
        };
        /** AppProcesses */
        AppProcesses: {
            processes: components["schemas"]["AppProcess"][];
        };
        /** AppProcess */
        AppProcess: {
            id: number;
            command: string;
            /** @enum {unknown} */
            role: "app" | "service";
            /** @enum {unknown} */
            state: "exited" | "running" | "starting";
            exit_status: number | null;
            on_clock: boolean;
            real_time: boolean;
            output: string;
        };
        /** NewExecution */
        NewExecution: {
            tool_name: string;
            /** @default null */
            input?: Record<string, unknown> | null;
            /** @default null */
            user_id?: string | null;
            /** @default null */
            tool_version?: string | null;
            /** @default null */
            include_error_stacktrace?: boolean | null;
            /** @default null */
            run_at?: string | null;
        };
        /** Execution */
        Execution: {
            id: string;
            execution_id: string;
            /** @enum {unknown} */
            execution_type: "immediate";
            /** @enum {unknown} */
            status: "failed" | "success";
            success: boolean;
            duration: number;
            /** Format: date-time */
            finished_at: string;
            output: components["schemas"]["Output"];
        };
        /** Output */
        Output: {
            /** @default null */
            value?: unknown | null;
            /** @default null */
            error?: components["schemas"]["ToolError"] | null;
        };
        /** NewToolAuthorization */
        NewToolAuthorization: {
            tool_name: string;
            user_id: string;
            /** @default null */
            tool_version?: string | null;
            /** @default null */
            next_uri?: string | null;
        };
        /** ToolsQuery */
        ToolsQuery: {
            /** @default 25 */
            limit?: number;
            /** @default 0 */
            offset?: number;
            /** @default null */
            toolkit?: string | null;
            /** @default null */
            user_id?: string | null;
            /** @default null */
            filter?: string | null;
            /** @default false */
            include_all_versions?: boolean;
            /** @default  */
            include_format?: string;
        };
        /** Page[ToolDefinition] */
        Page_ToolDefinition_: {
            items: components["schemas"]["ToolDefinition"][];
            limit: number;
            offset: number;
            page_count: number;
            total_count: number;
        };
        /** ToolDefinition */
        ToolDefinition: {
            name: string;
            qualified_name: string;
            fully_qualified_name: string;
            description: string;
            toolkit: components["schemas"]["Toolkit"];
            input: components["schemas"]["ToolInput"];
            output: components["schemas"]["ToolOutput"];
            requirements: components["schemas"]["Requirements"];
            /** @default null */
            metadata?: components["schemas"]["Metadata"] | null;
            /** @default null */
            formatted_schema?: {
                [key: string]: Record<string, unknown>;
            } | null;
        };
        /** Toolkit */
        Toolkit: {
            name: string;
            version: string;
        };
        /** ToolInput */
        ToolInput: {
            parameters: components["schemas"]["Parameter"][];
        };
        /** Parameter */
        Parameter: {
            name: string;
            required: boolean;
            value_schema: components["schemas"]["ValueSchema"];
        };
        /** ValueSchema */
        ValueSchema: {
            val_type: string;
            /** @default null */
            inner_val_type?: string | null;
            /** @default null */
            enum?: string[] | null;
        };
        /** ToolOutput */
        ToolOutput: {
            available_modes: string[];
            value_schema: components["schemas"]["ValueSchema"];
        };
        /** Requirements */
        Requirements: {
            met: boolean;
            /** @default null */
            authorization?: components["schemas"]["RequiredAuthorization"] | null;
        };
        /** RequiredAuthorization */
        RequiredAuthorization: {
            provider_id: string;
            /** @enum {unknown} */
            provider_type: "oauth2";
            oauth2: components["schemas"]["RequiredScopes"];
            /** @enum {unknown} */
            status: "active" | "inactive";
            /** @default null */
            token_status?: ("completed" | "not_started" | "pending") | null;
        };
        /** RequiredScopes */
        RequiredScopes: {
            scopes: string[];
        };
        /** Metadata */
        Metadata: {
            behavior: components["schemas"]["Behavior"];
            classification: components["schemas"]["Classification"];
        };
        /** Behavior */
        Behavior: {
            operations: string[];
            read_only: boolean;
            destructive: boolean;
            idempotent: boolean;
            open_world: boolean;
        };
        /** Classification */
        Classification: {
            service_domains: string[];
        };
        /** ToolQuery */
        ToolQuery: {
            /** @default null */
            user_id?: string | null;
            /** @default  */
            include_format?: string;
        };
        /** FormattedToolsQuery */
        FormattedToolsQuery: {
            /** @default 25 */
            limit?: number;
            /** @default 0 */
            offset?: number;
            /** @default null */
            toolkit?: string | null;
            /** @default null */
            user_id?: string | null;
            /** @default null */
            filter?: string | null;
            /** @default false */
            include_all_versions?: boolean;
            /**
             * @default arcade
             * @enum {unknown}
             */
            format?: "anthropic" | "arcade" | "openai";
        };
        /** Page[dict[str, typing.Any]] */
        "Page_dict_str__typing.Any__": {
            items: Record<string, unknown>[];
            limit: number;
            offset: number;
            page_count: number;
            total_count: number;
        };
        /** FormattedToolQuery */
        FormattedToolQuery: {
            /** @default null */
            user_id?: string | null;
            /**
             * @default arcade
             * @enum {unknown}
             */
            format?: "anthropic" | "arcade" | "openai";
        };
        /** Page[ToolTrace] */
        Page_ToolTrace_: {
            items: components["schemas"]["ToolTrace"][];
            limit: number;
            offset: number;
            page_count: number;
            total_count: number;
        };
        /** ToolTrace */
        ToolTrace: {
            name: string;
            stubbed: boolean;
            provider_id: string | null;
            scopes: string[];
            result: unknown | null;
            error: components["schemas"]["ToolError"] | null;
            result_url: string | null;
            effects: number;
            read_only: boolean;
        };
        /** NewStub */
        NewStub: {
            /** @default null */
            result?: unknown | null;
            /** @default null */
            error?: string | components["schemas"]["ToolError"] | null;
            /** @default null */
            provider_id?: string | null;
            /** @default [] */
            scopes?: string[];
            /** @default null */
            result_url?: string | null;
            read_only?: boolean;
        };
        /** ToolCallQuery */
        ToolCallQuery: {
            /** @default 25 */
            limit?: number;
            /** @default 0 */
            offset?: number;
            /** @default null */
            tool_name?: string | null;
            /** @default null */
            user_id?: string | null;
            /** @default null */
            outcome?: ("failed" | "rejected" | "succeeded") | null;
            /** @default null */
            event_id?: string | null;
            /** @default null */
            delivery_id?: string | null;
            /** @default null */
            attempt?: number | null;
        };
        /** Page[ToolCall] */
        Page_ToolCall_: {
            items: components["schemas"]["ToolCall"][];
            limit: number;
            offset: number;
            page_count: number;
            total_count: number;
        };
        /**
         * ToolCall
         * @description A call of a tool, and what came of it.
         */
        ToolCall: {
            id: string;
            tool_name: string;
            user_id: string | null;
            input: Record<string, unknown>;
            /** Format: date-time */
            called_at: string;
            sequence: number;
            /** @enum {unknown} */
            outcome: "failed" | "rejected" | "succeeded";
            status_code: number | null;
            /** @default null */
            result?: unknown | null;
            /** @default null */
            error?: components["schemas"]["ToolError"] | null;
            /** @default null */
            refusal?: string | null;
            /** @default null */
            fault?: string | null;
            /** @default null */
            cause?: components["schemas"]["Cause"] | null;
            /** @default false */
            result_omitted?: boolean;
        };
        /**
         * Cause
         * @description The attempts that may have led to a call. They are known only from when it was made.
         */
        Cause: {
            /** @enum {unknown} */
            timing: "after" | "during";
            attempts: components["schemas"]["AttemptReference"][];
            /** @default false */
            certain?: boolean;
        };
        /** AttemptReference */
        AttemptReference: {
            event_id: string;
            event_type: string;
            delivery_id: string;
            number: number;
        };
        /** Page[TriggerType] */
        Page_TriggerType_: {
            items: components["schemas"]["TriggerType"][];
            limit: number;
            offset: number;
            page_count: number;
            total_count: number;
        };
        /** TriggerType */
        TriggerType: {
            slug: string;
            /** @enum {unknown} */
            kind: "poll" | "webhook";
            provider_id: string;
            /** @default  */
            name?: string;
            /** @default  */
            description?: string;
            /** @default 1 */
            version?: string;
            /** @default [] */
            scopes?: string[];
            /** @default null */
            poll_interval_seconds?: number | null;
            config_schema?: Record<string, unknown>;
            payload_schema?: Record<string, unknown>;
            /** @default null */
            sample_payload?: Record<string, unknown> | null;
        };
        /** NewTrigger */
        NewTrigger: {
            type_slug: string;
            user_id: string;
            connection_id: string;
            config?: Record<string, unknown>;
        };
        /** Page[Trigger] */
        Page_Trigger_: {
            items: components["schemas"]["Trigger"][];
            limit: number;
            offset: number;
            page_count: number;
            total_count: number;
        };
        /** TriggerChange */
        TriggerChange: {
            enabled?: boolean;
            config?: Record<string, unknown>;
        };
        /** Observation */
        Observation: {
            data: Record<string, unknown>;
            /** @default true */
            wait?: boolean;
        };
        /** Page[TriggerTrace] */
        Page_TriggerTrace_: {
            items: components["schemas"]["TriggerTrace"][];
            limit: number;
            offset: number;
            page_count: number;
            total_count: number;
        };
        /** TriggerTrace */
        TriggerTrace: {
            id: string;
            type_slug: string;
            user_id: string;
            connection_id: string;
            config: Record<string, unknown>;
            enabled: boolean;
            /** @enum {unknown} */
            health: "healthy" | "unhealthy";
            health_reason: string | null;
            last_polled_at: string | null;
            /** Format: date-time */
            created_at: string;
            /** Format: date-time */
            updated_at: string;
            blocked_reason: string | null;
        };
        /** NewWebhook */
        NewWebhook: {
            url: string;
            event_types: string[];
        };
        /** WebhookWithSecret */
        WebhookWithSecret: {
            id: string;
            url: string;
            event_types: string[];
            enabled: boolean;
            /** Format: date-time */
            created_at: string;
            /** Format: date-time */
            updated_at: string;
            secret: string;
        };
        /** Page[Webhook] */
        Page_Webhook_: {
            items: components["schemas"]["Webhook"][];
            limit: number;
            offset: number;
            page_count: number;
            total_count: number;
        };
        /** Webhook */
        Webhook: {
            id: string;
            url: string;
            event_types: string[];
            enabled: boolean;
            /** Format: date-time */
            created_at: string;
            /** Format: date-time */
            updated_at: string;
        };
        /** WebhookChange */
        WebhookChange: {
            url?: string;
            event_types?: string[];
            enabled?: boolean;
        };
        /** Since */
        Since: {
            /** Format: date-time */
            since: string;
        };
        /** DeliveryQuery */
        DeliveryQuery: {
            /** @default 25 */
            limit?: number;
            /** @default 0 */
            offset?: number;
            /** @default null */
            status?: ("canceled" | "dead" | "pending" | "succeeded") | null;
        };
        /** Page[Delivery] */
        Page_Delivery_: {
            items: components["schemas"]["Delivery"][];
            limit: number;
            offset: number;
            page_count: number;
            total_count: number;
        };
        /** NewSecret */
        NewSecret: {
            secret: string;
        };
        /** Page[DeliveryTrace] */
        Page_DeliveryTrace_: {
            items: components["schemas"]["DeliveryTrace"][];
            limit: number;
            offset: number;
            page_count: number;
            total_count: number;
        };
        /** SendAgainRequest */
        SendAgainRequest: {
            event_id: string;
            /** @default true */
            wait?: boolean;
        };
        /** Clock */
        Clock: {
            /** Format: date-time */
            now: string;
            /** @enum {unknown} */
            mode: "frozen" | "running";
        };
        /** ClockChange */
        ClockChange: {
            /** @enum {unknown} */
            mode: "frozen" | "running";
        };
        /** Advance */
        Advance: {
            /** @default null */
            seconds?: number | null;
            /** @default null */
            to?: string | null;
        };
        /** Drain */
        Drain: {
            /** @default null */
            not_after?: string | null;
        };
        /** SettingsChange */
        SettingsChange: {
            /** @enum {unknown} */
            clock?: "frozen" | "running";
            speed?: number;
            /** Format: date-time */
            start_time?: string;
            signature_clock?: ("virtual" | "wall") | null;
            /** @description Seconds, or text such as 27h35m5s. */
            retention?: number | string;
            /** @description Seconds, or text such as 27h35m5s. */
            delivery_timeout?: number | string;
            /** @description Seconds, or text such as 27h35m5s. */
            rotation_grace?: number | string;
            allowed_hosts?: string[] | null;
            preload?: boolean;
        };
        /** WorldSummary */
        WorldSummary: {
            org_id: string;
            project_id: string;
            projects: components["schemas"]["Project"][];
            settings: components["schemas"]["Settings"];
            pending_deliveries: number;
            held_deliveries: number;
            next_attempt_at: string | null;
            name: string;
            advancing: boolean;
            clock_waits_for: string | null;
            is_stored: boolean;
            first_expiry_at: string | null;
            is_first_project: boolean;
        };
        /** Project */
        Project: {
            org_id: string;
            project_id: string;
        };
        /** Settings */
        Settings: {
            /**
             * @default running
             * @enum {unknown}
             */
            clock?: "frozen" | "running";
            /** @default 1 */
            speed?: number;
            /** @default null */
            start_time?: string | null;
            /** @default null */
            signature_clock?: ("virtual" | "wall") | null;
            /** @description Seconds, or text such as 27h35m5s. */
            retention?: number | string;
            /** @description Seconds, or text such as 27h35m5s. */
            delivery_timeout?: number | string;
            /** @description Seconds, or text such as 27h35m5s. */
            rotation_grace?: number | string;
            /** @default null */
            allowed_hosts?: string[] | null;
            /** @default true */
            preload?: boolean;
        };
        /** NewMount */
        NewMount: {
            origin: string;
            to: string;
            /** @default null */
            signature_clock?: ("virtual" | "wall") | null;
            /** @default false */
            in_test?: boolean;
        };
        /** Page[ConnectorView] */
        Page_ConnectorView_: {
            items: components["schemas"]["ConnectorView"][];
            limit: number;
            offset: number;
            page_count: number;
            total_count: number;
        };
        /** ConnectorView */
        ConnectorView: {
            id: string;
            workspace: string;
            /** @enum {unknown} */
            format: "json" | "xml";
            url: string;
            output_dir: string;
            warnings: string[];
            map: components["schemas"]["MapView"] | null;
        };
        /** MapView */
        MapView: {
            rows: string;
            columns: {
                [key: string]: string;
            };
        };
        /** Sample */
        Sample: {
            xml: string;
        };
        /** MessageQuery */
        MessageQuery: {
            /** @default 25 */
            limit?: number;
            /** @default 0 */
            offset?: number;
            /** @default null */
            status?: ("failed" | "pending" | "skipped" | "succeeded") | null;
        };
        /** Page[MessageView] */
        Page_MessageView_: {
            items: components["schemas"]["MessageView"][];
            limit: number;
            offset: number;
            page_count: number;
            total_count: number;
        };
        /**
         * MessageView
         * @description A request that a connector accepted, and what became of it.
         */
        MessageView: {
            id: string;
            /** @enum {unknown} */
            status: "failed" | "pending" | "skipped" | "succeeded";
            error: string | null;
            rows: number;
            runs: number;
            user: string;
            /** Format: date-time */
            received_at: string;
            file: string;
        };
        /**
         * MessageContent
         * @description What a message's file holds now.
         */
        MessageContent: {
            body: string | null;
            xml: string | null;
            cut: boolean;
            problem: string | null;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    getHealth: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Health"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    receiveCallback: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                provider_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": Record<string, unknown>;
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        [key: string]: string;
                    };
                };
            };
            /** @description Refused */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    putMessage: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                connector_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": unknown;
                "application/xml": string;
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AcceptedMessage"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    postMessage: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                connector_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": unknown;
                "application/xml": string;
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AcceptedMessage"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    putMessageInWorkspace: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                workspace: string;
                connector_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": unknown;
                "application/xml": string;
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AcceptedMessage"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    postMessageInWorkspace: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                workspace: string;
                connector_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": unknown;
                "application/xml": string;
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AcceptedMessage"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listConnections: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
                user_id?: string | null;
                provider_id?: string | null;
                "user[id]"?: string | null;
                "provider[id]"?: string | null;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Connection_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listConnectionsUnscoped: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
                user_id?: string | null;
                provider_id?: string | null;
                "user[id]"?: string | null;
                "provider[id]"?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Connection_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    deleteConnection: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                connection_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    deleteConnectionUnscoped: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                connection_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    traceConnections: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
                user_id?: string | null;
                provider_id?: string | null;
                "user[id]"?: string | null;
                "provider[id]"?: string | null;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_ConnectionTrace_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    setAccountStatus: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["AccountStatus"];
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ConnectionTrace"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    connect: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["ConnectRequest"];
            };
        };
        responses: {
            /** @description Done */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ConnectionTrace"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    traceConnection: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                connection_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ConnectionTrace"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    expire: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                connection_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["ExpireRequest"];
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ConnectionTrace"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    receiveMail: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                connection_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Mail"];
            };
        };
        responses: {
            /** @description Done */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ReceivedMail"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    deleteMail: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                connection_id: string;
                message_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    receiveEml: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                connection_id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/octet-stream": string;
            };
        };
        responses: {
            /** @description Done */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ReceivedMail"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    authorize: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["NewAuthorization"];
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Authorization"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    authorizeUnscoped: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["NewAuthorization"];
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Authorization"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    getStatus: {
        parameters: {
            query: {
                id: string;
                wait?: number;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Authorization"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    getStatusUnscoped: {
        parameters: {
            query: {
                id: string;
                wait?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Authorization"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listAuthorizations: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Authorization_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    approve: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                authorization_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Approval"];
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Authorization"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    deny: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                authorization_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Input"];
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Authorization"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    findEvents: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
                type?: string | null;
                source_type?: ("connected_account" | "emulator" | "provider_ingress" | "schedule" | "trigger") | null;
                source_id?: string | null;
                text?: string;
                delivery_status?: ("canceled" | "dead" | "none" | "pending" | "succeeded") | null;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_EventTrace_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    countBacklog: {
        parameters: {
            query: {
                since: string;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                webhook_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Backlog"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    replaySinceCreation: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                webhook_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Input"];
            };
        };
        responses: {
            /** @description Done */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Count"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listRetiredSecrets: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                webhook_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_RetiredSecret_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listLateFires: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                schedule_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_LateFire_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    traceTriggers: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_TriggerTrace_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    connectUserWithTrigger: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["NewUserWithTrigger"];
            };
        };
        responses: {
            /** @description Done */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Trigger"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listProjectKeys: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_ProjectKey_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listEvents: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
                type?: string | null;
                source_type?: ("connected_account" | "emulator" | "provider_ingress" | "schedule" | "trigger") | null;
                source_id?: string | null;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Event_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    getEvent: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                event_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EventDetail"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    traceEvents: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
                type?: string | null;
                source_type?: ("connected_account" | "emulator" | "provider_ingress" | "schedule" | "trigger") | null;
                source_id?: string | null;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_EventTrace_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    emit: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["NewEvent"];
            };
        };
        responses: {
            /** @description Done */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Event"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    traceEvent: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                event_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EventTrace"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listOrganizationEvents: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
                type?: string | null;
                source_type?: ("connected_account" | "emulator" | "provider_ingress" | "schedule" | "trigger") | null;
                source_id?: string | null;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Event_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    setFollower: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Callback"];
            };
        };
        responses: {
            /** @description Done */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    removeFollower: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    setAlarm: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["NewAlarm"];
            };
        };
        responses: {
            /** @description Done */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    addFollowerFault: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                webhook_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["ByFollower"];
            };
        };
        responses: {
            /** @description Done */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listWebhookFaults: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                webhook_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_QueuedFault_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    addWebhookFault: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                webhook_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Fail"] | components["schemas"]["Refuse"] | components["schemas"]["Timeout"] | components["schemas"]["LoseResponse"] | components["schemas"]["Duplicate"] | components["schemas"]["Delay"] | components["schemas"]["Skew"] | components["schemas"]["Tamper"];
            };
        };
        responses: {
            /** @description Done */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["QueuedFault"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    clearWebhookFaults: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                webhook_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listScheduleFaults: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                schedule_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_QueuedFault_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    addScheduleFault: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                schedule_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Late"];
            };
        };
        responses: {
            /** @description Done */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["QueuedFault"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    clearScheduleFaults: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                schedule_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listTriggerFaults: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                trigger_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_QueuedFault_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    addTriggerFault: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                trigger_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["FailPoll"];
            };
        };
        responses: {
            /** @description Done */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["QueuedFault"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    clearTriggerFaults: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                trigger_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listToolFaults: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                tool_name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_QueuedFault_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    addToolFault: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                tool_name: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["FailCall"] | components["schemas"]["ReturnError"] | components["schemas"]["LoseResponse"];
            };
        };
        responses: {
            /** @description Done */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["QueuedFault"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    clearToolFaults: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                tool_name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    getIngress: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                provider_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Ingress"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    putIngress: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                provider_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["IngressSettings"];
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Ingress"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    deleteIngress: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                provider_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listUnacceptedCallbacks: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                provider_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Unaccepted_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listProviders: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_AuthProvider_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    createProvider: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["NewProvider"];
            };
        };
        responses: {
            /** @description Done */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AuthProvider"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listProvidersUnscoped: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_AuthProvider_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    createProviderUnscoped: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["NewProvider"];
            };
        };
        responses: {
            /** @description Done */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AuthProvider"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    readProvider: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                provider_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AuthProvider"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    deleteProvider: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                provider_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AuthProvider"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    changeProvider: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                provider_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["ProviderChange"];
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AuthProvider"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    readProviderUnscoped: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                provider_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AuthProvider"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    deleteProviderUnscoped: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                provider_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AuthProvider"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    changeProviderUnscoped: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                provider_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["ProviderChange"];
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AuthProvider"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listSchedules: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Schedule_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    createSchedule: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["NewSchedule"];
            };
        };
        responses: {
            /** @description Done */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Schedule"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    getSchedule: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                schedule_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Schedule"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    deleteSchedule: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                schedule_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    changeSchedule: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                schedule_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["ScheduleChange"];
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Schedule"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    getApp: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AppProcesses"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    restartApp: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Input"];
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AppProcesses"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    executeTool: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["NewExecution"];
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Execution"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    executeToolUnscoped: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["NewExecution"];
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Execution"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    authorizeTool: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["NewToolAuthorization"];
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Authorization"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    authorizeToolUnscoped: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["NewToolAuthorization"];
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Authorization"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listTools: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
                toolkit?: string | null;
                user_id?: string | null;
                filter?: string | null;
                include_all_versions?: boolean;
                include_format?: string;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_ToolDefinition_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listToolsUnscoped: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
                toolkit?: string | null;
                user_id?: string | null;
                filter?: string | null;
                include_all_versions?: boolean;
                include_format?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_ToolDefinition_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    getTool: {
        parameters: {
            query?: {
                user_id?: string | null;
                include_format?: string;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                tool_name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ToolDefinition"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    getToolUnscoped: {
        parameters: {
            query?: {
                user_id?: string | null;
                include_format?: string;
            };
            header?: never;
            path: {
                tool_name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ToolDefinition"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listFormattedTools: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
                toolkit?: string | null;
                user_id?: string | null;
                filter?: string | null;
                include_all_versions?: boolean;
                format?: "anthropic" | "arcade" | "openai";
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_dict_str__typing.Any__"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listFormattedToolsUnscoped: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
                toolkit?: string | null;
                user_id?: string | null;
                filter?: string | null;
                include_all_versions?: boolean;
                format?: "anthropic" | "arcade" | "openai";
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_dict_str__typing.Any__"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    getFormattedTool: {
        parameters: {
            query?: {
                user_id?: string | null;
                format?: "anthropic" | "arcade" | "openai";
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                tool_name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": Record<string, unknown>;
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    getFormattedToolUnscoped: {
        parameters: {
            query?: {
                user_id?: string | null;
                format?: "anthropic" | "arcade" | "openai";
            };
            header?: never;
            path: {
                tool_name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": Record<string, unknown>;
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    traceTools: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_ToolTrace_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    traceTool: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                tool_name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ToolTrace"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    declareTool: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                tool_name: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["NewStub"];
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ToolTrace"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    deleteTool: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                tool_name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listToolCalls: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
                tool_name?: string | null;
                user_id?: string | null;
                outcome?: ("failed" | "rejected" | "succeeded") | null;
                event_id?: string | null;
                delivery_id?: string | null;
                attempt?: number | null;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_ToolCall_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listUnacceptedCalls: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Unaccepted_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    getToolCall: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                call_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ToolCall"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listTriggerTypes: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_TriggerType_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    declareTriggerType: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["TriggerType"];
            };
        };
        responses: {
            /** @description Done */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TriggerType"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listTriggers: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Trigger_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    createTrigger: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["NewTrigger"];
            };
        };
        responses: {
            /** @description Done */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Trigger"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    getTrigger: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                trigger_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Trigger"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    deleteTrigger: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                trigger_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    changeTrigger: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                trigger_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["TriggerChange"];
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Trigger"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listTriggerEvents: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                trigger_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Event_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    getTriggerEvent: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                trigger_id: string;
                event_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EventDetail"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    observe: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                trigger_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Observation"];
            };
        };
        responses: {
            /** @description Done */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Trigger"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    traceTrigger: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                trigger_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TriggerTrace"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listMailsLeftOut: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                trigger_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Unaccepted_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listWebhooks: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Webhook_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    createWebhook: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["NewWebhook"];
            };
        };
        responses: {
            /** @description Done */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WebhookWithSecret"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    getWebhook: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                webhook_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Webhook"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    deleteWebhook: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                webhook_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    changeWebhook: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                webhook_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["WebhookChange"];
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Webhook"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    rotateSecret: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                webhook_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Input"];
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WebhookWithSecret"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    recoverDeliveries: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                webhook_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Since"];
            };
        };
        responses: {
            /** @description Done */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Count"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    replayMissing: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                webhook_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Since"];
            };
        };
        responses: {
            /** @description Done */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Count"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listDeliveries: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
                status?: ("canceled" | "dead" | "pending" | "succeeded") | null;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                webhook_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Delivery_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    getDelivery: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                webhook_id: string;
                delivery_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Delivery"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    retryDelivery: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                webhook_id: string;
                delivery_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Input"];
            };
        };
        responses: {
            /** @description Done */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Delivery"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    getSecret: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                webhook_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WebhookWithSecret"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    setSecret: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                webhook_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["NewSecret"];
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WebhookWithSecret"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    traceDeliveries: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
                status?: ("canceled" | "dead" | "pending" | "succeeded") | null;
            };
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                webhook_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_DeliveryTrace_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    sendAgain: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                webhook_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["SendAgainRequest"];
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["DeliveryTrace"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    signDelivery: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                org_id: string;
                project_id: string;
                webhook_id: string;
                delivery_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SentRequest"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    getClock: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Clock"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    changeClock: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["ClockChange"];
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Clock"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    advance: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Advance"];
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Clock"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    drain: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Drain"];
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Clock"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    stopAdvances: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Input"];
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Clock"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    reset: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["SettingsChange"];
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Clock"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    createWorld: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["SettingsChange"];
            };
        };
        responses: {
            /** @description Done */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProjectKey"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    getWorld: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WorldSummary"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    endWorld: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    createProject: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Project"];
            };
        };
        responses: {
            /** @description Done */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProjectKey"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    addMount: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["NewMount"];
            };
        };
        responses: {
            /** @description Done */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listConnectors: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_ConnectorView_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    getConnector: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                connector_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ConnectorView"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    getSample: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                connector_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Sample"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listMessages: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
                status?: ("failed" | "pending" | "skipped" | "succeeded") | null;
            };
            header?: never;
            path: {
                connector_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_MessageView_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    getMessage: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                connector_id: string;
                message_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MessageView"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    getMessageContent: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                connector_id: string;
                message_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MessageContent"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listUnacceptedRequests: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
            };
            header?: never;
            path: {
                connector_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Unaccepted_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    resendMessage: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                connector_id: string;
                message_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Input"];
            };
        };
        responses: {
            /** @description Done */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MessageView"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    getConnectorInWorkspace: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                workspace: string;
                connector_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ConnectorView"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    getSampleInWorkspace: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                workspace: string;
                connector_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Sample"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listMessagesInWorkspace: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
                status?: ("failed" | "pending" | "skipped" | "succeeded") | null;
            };
            header?: never;
            path: {
                workspace: string;
                connector_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_MessageView_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    getMessageInWorkspace: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                workspace: string;
                connector_id: string;
                message_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MessageView"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    getMessageContentInWorkspace: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                workspace: string;
                connector_id: string;
                message_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MessageContent"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    listUnacceptedRequestsInWorkspace: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
            };
            header?: never;
            path: {
                workspace: string;
                connector_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Unaccepted_"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    resendMessageInWorkspace: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                workspace: string;
                connector_id: string;
                message_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Input"];
            };
        };
        responses: {
            /** @description Done */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MessageView"];
                };
            };
            /** @description Refused */
            507: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
            /** @description Refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
}
